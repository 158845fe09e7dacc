// NVIDIA does not publish the layout of a fatbin. A test compares this reader with cuobjdump.

#include "gpucode/reading.hpp"

#include <ar.h>
#include <lz4.h>
#include <unistd.h>
#include <zstd.h>

#include <array>

#include "base/error.hpp"
#include "loader/elf.hpp"
#include "loader/mapped_file.hpp"

namespace cudaenv::gpucode {
namespace {

using loader::record_at, loader::slice;

constexpr std::string_view container_magic = "\x50\xed\x55\xba";
constexpr Elf64_Half cuda_machine = 190;  // EM_CUDA, which glibc 2.17's elf.h lacks.
constexpr std::size_t most_lists = 4096;
constexpr std::uint64_t largest_cubin_tried = std::uint64_t{2} << 20U;
constexpr std::uint64_t largest_cubin_opened = std::uint64_t{32} << 20U;
constexpr std::uint64_t largest_empty_image = std::uint64_t{64} << 10U;
constexpr int most_tries_for_release = 8;

struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct ImageHeader {
  static constexpr std::uint16_t ptx = 1, cubin = 2;
  static constexpr std::uint64_t lz4 = 0x2000, zstd = 0x8000, specific = 0x100000, family = 0x200000;

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
  std::uint32_t options;
  std::uint16_t minor_version;  ///< For PTX, of its instruction set.
  std::uint16_t major_version;
  std::uint32_t capability;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t obfuscation;
  std::uint64_t plain_size;

  bool is_compressed() const { return (flags & (lz4 | zstd)) != 0; }
  std::uint64_t opened_size() const { return is_compressed() ? plain_size : size; }
  char variant() const {
    if ((flags & specific) != 0) return 'a';
    return (flags & family) != 0 ? 'f' : '\0';
  }
};

struct Image {
  ImageHeader header;
  std::string_view payload;
};

bool is_cubin(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) &&
         record_at<Elf64_Ehdr>(bytes, 0).value_or(Elf64_Ehdr{}).e_machine == cuda_machine;
}

/// Up to ABI 7 the release is in the header. Later cubins have it in a note.
Version release_of_cubin(std::string_view cubin) {
  const Elf64_Ehdr header = record_at<Elf64_Ehdr>(cubin, 0).value_or(Elf64_Ehdr{});
  if (header.e_version >= 50 && header.e_version < 1000)
    return {static_cast<int>(header.e_version / 10), static_cast<int>(header.e_version % 10)};
  return Version::leading(after(loader::Elf(cubin).section(".note.nv.tkinfo"), "release ")).release();
}

class Reader {
 public:
  explicit Reader(const Copy& copy) : copy_(copy) {}

  bool read(std::string_view bytes, bool is_member = false) {
    const std::string start = copy_(slice(bytes, 0, 4096));
    if (start.starts_with(ARMAG) && !is_member) {
      read_archive(slice(bytes, SARMAG));
    } else if (start.starts_with(container_magic)) {
      read_containers(bytes);
    } else if (is_cubin(start)) {
      read_cubin(bytes);
    } else if (start.starts_with(ELFMAG)) {
      read_elf(bytes);
    } else {
      return read_ptx(start);
    }
    return true;
  }

  GpuCode finish() {
    if (code_.cuda.empty() && smallest_cubin_ &&
        smallest_cubin_->header.opened_size() <= largest_cubin_opened)
      code_.cuda = release_of_cubin(opened(*smallest_cubin_));
    if (code_.cuda.empty()) code_.cuda = compat::release_of_ptx(ptx_version_);
    return code_;
  }

 private:
  void read_archive(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto header = record_at<ar_hdr>(copy_(slice(bytes, 0, sizeof(ar_hdr))), 0);
      const auto size = header ? parse_number(trim({header->ar_size, sizeof header->ar_size})) : std::nullopt;
      bytes = slice(bytes, sizeof(ar_hdr));
      if (!size || std::cmp_greater(*size, bytes.size())) throw bad_input("a member runs past its end");
      read(slice(bytes, 0, static_cast<std::uint64_t>(*size)), true);
      bytes = slice(bytes, static_cast<std::uint64_t>(*size + *size % 2));
    }
  }

  void read_elf(std::string_view bytes) {
    if (bytes.size() < sizeof(Elf64_Ehdr)) throw bad_input("it is truncated");
    const loader::Elf elf(bytes);
    if (!elf.valid()) return;  // No 32-bit file has CUDA code.
    if (elf.truncated()) throw bad_input("it is truncated");
    // Relocatable code has not been linked for a GPU yet, so a linked file's own section outranks it.
    const std::string_view linked = elf.section(".nv_fatbin");
    read_containers(linked.empty() ? elf.section("__nv_relfatbin") : linked);
  }

  void read_cubin(std::string_view bytes) {
    const loader::Elf elf(bytes);
    if (elf.truncated()) throw bad_input("it is truncated");
    const Elf64_Ehdr header = record_at<Elf64_Ehdr>(bytes, 0).value_or(Elf64_Ehdr{});
    const bool is_old = header.e_ident[EI_ABIVERSION] < 8;
    const Architecture by_flags{static_cast<int>((header.e_flags >> (is_old ? 0U : 8U)) & 0xffU),
                                is_old && (header.e_flags & 0x800U) != 0 ? 'a' : '\0'};
    const std::string_view named = before(after(elf.section(".note.nv.tkinfo"), "-arch "), " ");
    code_.cuda = release_of_cubin(bytes);
    add({.cubins = {compat::architecture_named(named).value_or(by_flags)}}, true);
  }

  bool read_ptx(std::string_view start) {
    const std::string_view target = after(start, "\n.target ");
    const auto architecture = compat::architecture_named(target.substr(0, target.find_first_of(", \t\r\n")));
    if (!architecture) return false;
    code_.cuda = Version::leading(after(start, "release ")).release();
    ptx_version_ = Version::leading(after(start, ".version "));
    add({.ptx = {*architecture}}, true);
    return true;
  }

  void read_containers(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string start = copy_(slice(bytes, 0, 256));
      if (start.starts_with('\0')) {  // Padding.
        bytes = slice(bytes, std::min(start.find_first_not_of('\0'), start.size()));
        continue;
      }
      const auto header = record_at<ContainerHeader>(start, 0);
      if (!header || !start.starts_with(container_magic) || header->header_size < sizeof(ContainerHeader))
        throw bad_input("its GPU code has a container with no proper header");
      bytes = slice(bytes, header->header_size);
      if (header->size > bytes.size()) throw bad_input("its GPU code has a container that runs past the end");
      read_images(slice(bytes, 0, header->size));
      bytes = slice(bytes, header->size);
    }
  }

  void read_images(std::string_view bytes) {
    Container container;
    std::optional<Image> sample;
    while (!bytes.empty()) {
      const auto header = record_at<ImageHeader>(copy_(slice(bytes, 0, sizeof(ImageHeader))), 0);
      if (!header || header->header_size < sizeof(ImageHeader) || header->header_size > bytes.size() ||
          header->size > bytes.size() - header->header_size)
        throw bad_input("its GPU code has an entry that does not fit its container");
      const Image image{*header, slice(bytes, header->header_size, header->size)};
      bytes = slice(bytes, header->header_size + header->size);
      const bool is_ptx = header->kind == ImageHeader::ptx;
      if (!is_ptx && header->kind != ImageHeader::cubin) continue;
      if (header->capability < 10 || header->capability > 999)
        throw bad_input("its GPU code has an entry for no possible GPU");
      (is_ptx ? container.ptx : container.cubins)
          .insert({static_cast<int>(header->capability), header->variant()});
      if (is_ptx && ptx_version_.empty()) ptx_version_ = {header->major_version, header->minor_version};
      if (!is_ptx) seek_release(image);
      if (!sample) sample = image;
    }
    if (sample) add(container, code_.lists.contains(container) || has_function(*sample));
  }

  void seek_release(const Image& cubin) {
    if (!smallest_cubin_ || cubin.header.opened_size() < smallest_cubin_->header.opened_size())
      smallest_cubin_ = cubin;
    if (code_.cuda.empty() && cubin.header.opened_size() <= largest_cubin_tried &&
        tries_for_release_++ < most_tries_for_release)
      code_.cuda = release_of_cubin(opened(cubin));
  }

  bool has_function(const Image& image) const {
    if (image.header.opened_size() > largest_empty_image) return true;
    const std::string bytes = opened(image);
    if (image.header.kind == ImageHeader::cubin) return !is_cubin(bytes) || contains(bytes, ".text.");
    return !contains(bytes, ".target") || contains(bytes, ".entry") || contains(bytes, ".func");
  }

  /// Empty when it cannot be decompressed. The caller has checked its size.
  std::string opened(const Image& image) const {
    const ImageHeader& header = image.header;
    if (!header.is_compressed()) return copy_(image.payload);
    const std::string packed = copy_(
        slice(image.payload, 0, std::min<std::uint64_t>(header.compressed_size, 2 * largest_cubin_opened)));
    std::string plain(header.plain_size, '\0');
    const bool failed =
        (header.flags & ImageHeader::zstd) != 0
            ? ZSTD_isError(ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size())) != 0
            : LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()),
                                  static_cast<int>(plain.size())) < 0;
    return failed ? "" : plain;
  }

  void add(const Container& container, bool has_functions) {
    code_.all.cubins.insert(container.cubins.begin(), container.cubins.end());
    code_.all.ptx.insert(container.ptx.begin(), container.ptx.end());
    if (has_functions) ++code_.lists[container];
    if (code_.lists.size() > most_lists)
      throw bad_input(fmt::format("its GPU code has more than {} different lists of targets", most_lists));
  }

  const Copy& copy_;
  GpuCode code_;
  Version ptx_version_;
  int tries_for_release_ = 0;
  std::optional<Image> smallest_cubin_;  ///< For a file whose cubins are all large.
};

}  // namespace

std::optional<GpuCode> gpu_code_in(std::string_view bytes, const Copy& copy) {
  Reader reader(copy);
  return reader.read(bytes) ? std::optional(reader.finish()) : std::nullopt;
}

std::optional<GpuCode> gpu_code_of(const fs::path& file) {
  const loader::MappedFile mapped(file);
  const Descriptor descriptor = open_regular(file);
  if (!descriptor)
    throw bad_input(fmt::format("cannot read {}", file), "check that it is a file that you may read");
  // Pages that are touched through the mapping would stay resident.
  const auto copy = [&](std::string_view part) {
    std::string bytes(part.size(), '\0');
    if (!part.empty() && ::pread(descriptor.get(), bytes.data(), bytes.size(),
                                 part.data() - mapped.bytes().data()) != std::ssize(bytes))
      throw bad_input("it cannot be read to its end");
    return bytes;
  };
  try {
    return gpu_code_in(mapped.bytes(), copy);
  } catch (const Error& damage) {
    throw bad_input(fmt::format("{} is damaged: {}", file, damage.what()), "build or download it again");
  }
}

bool is_built_file(const fs::path& file) {
  const std::string start = read_or_empty(file, SARMAG);
  return starts_with_any(start, {ELFMAG, ARMAG, container_magic}) ||
         (!start.empty() && file.extension() == ".ptx");
}

}  // namespace cudaenv::gpucode
