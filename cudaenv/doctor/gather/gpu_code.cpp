// Which GPUs a framework has code for.

#include "doctor/gather/gather.hpp"

namespace cudaenv::doctor {
namespace {

using loader::slice;

// One container per source file, and a build gives nearly all of them the same list.
constexpr int containers_read = 32;
constexpr std::uint32_t container_magic = 0xba55ed50;

struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct ImageHeader {
  std::uint16_t kind;  ///< 1 for PTX.
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint64_t compression;
  std::uint32_t format;
  std::uint32_t capability;
};

Architectures listed_in(std::string_view text) {
  Architectures found;
  for (const std::string& item : split(text, ',')) {
    const Version capability = Version::leading(after(item, "_"));
    if (capability.empty()) continue;
    found.cubins.insert(capability[0]);
    if (contains(item, "compute_")) found.ptx.insert(capability[0]);
  }
  return found;
}

/// From the first containers in an ELF file's `.nv_fatbin`. Any bytes are safe.
Architectures architectures_in(std::string_view fatbin) {
  Architectures found;
  for (int count = 0; count < containers_read; ++count) {
    const auto container = loader::record_at<FatbinHeader>(fatbin, 0);
    if (!container || container->magic != container_magic) break;
    fatbin = slice(fatbin, container->header_size);
    std::string_view images = slice(fatbin, 0, container->size);
    while (const auto image = loader::record_at<ImageHeader>(images, 0)) {
      if (image->header_size < sizeof(ImageHeader) || image->capability > 999) break;
      (image->kind == 1 ? found.ptx : found.cubins).insert(static_cast<int>(image->capability));
      images = slice(slice(images, image->header_size), image->size);
    }
    fatbin = slice(fatbin, container->size);
    fatbin = slice(fatbin, fatbin.substr(0, 4096).find_first_not_of('\0'));
  }
  return found;
}

}  // namespace

Architectures architectures_of(const Framework& framework) {
  for (const std::string& name : framework.gpu_code) {
    const loader::MappedFile file(framework.folder / name);
    Architectures found = architectures_in(loader::Elf(file.bytes()).section(".nv_fatbin"));
    if (!found.empty()) return found;
  }
  return listed_in(framework.gpu_list);
}

}  // namespace cudaenv::doctor
