#include "unpacking.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <memory>

#include "base/writing.hpp"
#include "install/sizes.hpp"

namespace cudaenv::downloader {
namespace {

using Reader = std::unique_ptr<archive, decltype(&archive_read_free)>;

constexpr std::size_t chunk_size = std::size_t{256} << 10U;
constexpr long long most_members = 200'000;

/// Only these are enabled, since libarchive hands some other formats to outside programs.
Reader new_reader() {
  Reader reader(archive_read_new(), archive_read_free);
  for (const auto enable :
       {archive_read_support_filter_xz, archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_zstd, archive_read_support_format_tar, archive_read_support_format_zip,
        archive_read_support_format_ar}) {
    enable(reader.get());
  }
  return reader;
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

/// Links are made last, so nothing is ever written through one.
class Unpacker {
 public:
  Unpacker(const fs::path& file, fs::path folder, const std::function<void(long long)>& advanced)
      : file_(file),
        folder_(std::move(folder)),
        advanced_(advanced),
        limit_((256LL << 20U) + 20 * install::size_of(file)) {}

  void run() {
    if (archive_read_open_filename(outer_.get(), file_.c_str(), chunk_size) != ARCHIVE_OK)
      throw unreadable(outer_.get());
    while (archive_entry* entry = next(outer_.get())) {
      if ((archive_format(outer_.get()) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_AR) {
        take(outer_.get(), entry);
      } else if (text_or_empty(archive_entry_pathname(entry)).starts_with("data.tar")) {
        take_inner_archive();
      }
    }
    for (const auto& [name, target] : links_) {
      for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path()) {
        if (links_.contains(above.string()))
          throw refused(fmt::format("its member {} lies behind a link", name));
      }
      make_folders((folder_ / name).parent_path());
      if (is_present(folder_ / name))
        throw refused(fmt::format("its link {} stands in for another member", name));
      make_link(target, folder_ / name);
    }
  }

 private:
  Error refused(const std::string& why) const {
    return Error(fmt::format("{} is refused: {}", name_of(file_), why), "get it from a place that you trust");
  }

  Error unreadable(archive* reader) const {
    return Error(
        fmt::format("cannot unpack {}: {}", name_of(file_), text_or_empty(archive_error_string(reader))),
        "check that it is a whole archive");
  }

  archive_entry* next(archive* reader) const {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(reader, &entry);
    if (result < ARCHIVE_WARN) throw unreadable(reader);
    return result == ARCHIVE_EOF ? nullptr : entry;
  }

  void take_inner_archive() {
    const auto read_outer = [](archive*, void* outer, const void** bytes) -> la_ssize_t {
      std::size_t count = 0;
      la_int64_t offset = 0;
      const int result = archive_read_data_block(static_cast<archive*>(outer), bytes, &count, &offset);
      if (result == ARCHIVE_EOF) return 0;
      return result == ARCHIVE_OK ? static_cast<la_ssize_t>(count) : -1;
    };
    const Reader inner = new_reader();
    if (archive_read_open(inner.get(), outer_.get(), nullptr, read_outer, nullptr) != ARCHIVE_OK)
      throw unreadable(inner.get());
    while (archive_entry* entry = next(inner.get())) take(inner.get(), entry);
  }

  std::string inside_name(const std::string& spelled) const {
    Strings steps = split(spelled, '/');
    if (spelled.starts_with('/') || includes(steps, ".."))
      throw refused(fmt::format("its member {} leads outside its folder", spelled));
    std::erase_if(steps, [](const std::string& step) { return step.empty() || step == "."; });
    return join(steps, "/");
  }

  /// Each `..` must come first, since after a link it would climb from somewhere else.
  void note_link(const std::string& name, const std::string& target) {
    auto depth = std::ranges::count(name, '/');
    for (const std::string& step : split(target, '/')) {
      if (target.starts_with('/') || (step == ".." && depth-- == 0))
        throw refused(fmt::format("its link {} leads outside its folder, to {}", name, target));
      if (!is_one_of(step, {"..", ".", ""})) depth = 0;
    }
    links_[name] = target;
  }

  void take(archive* reader, archive_entry* entry) {
    if (++members_ > most_members) throw refused(fmt::format("it has more than {} members", most_members));
    const std::string name = inside_name(text_or_empty(archive_entry_pathname(entry)));
    const auto type = archive_entry_filetype(entry);
    if (type == AE_IFDIR) return;
    if (name.empty()) throw refused("a member has no name");
    if (type == AE_IFLNK) return note_link(name, text_or_empty(archive_entry_symlink(entry)));

    const fs::path path = folder_ / name;
    make_folders(path.parent_path());
    ::unlink(path.c_str());
    if (const char* original = archive_entry_hardlink(entry)) {
      if (::link((folder_ / inside_name(original)).c_str(), path.c_str()) != 0)
        throw system_error("create", path);
    } else if (type == AE_IFREG) {
      check_size(written_ + std::min<long long>(archive_entry_size(entry), limit_ + 1));
      write_member(reader, path, (archive_entry_perm(entry) & 0100U) != 0 ? 0755 : 0644);
    } else {
      throw refused(fmt::format("its member {} is a device or a pipe", name));
    }
  }

  void check_size(long long bytes) const {
    if (bytes > limit_) throw refused("it unpacks to more than " + install::size_text(limit_));
  }

  void write_member(archive* reader, const fs::path& path, mode_t mode) {
    const Descriptor output(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!output) throw system_error("write", path);
    while (const la_ssize_t count = archive_read_data(reader, chunk_.data(), chunk_.size())) {
      if (count < 0) throw unreadable(reader);
      check_size(written_ += count);
      if (!write_descriptor(output.get(), {chunk_.data(), static_cast<std::size_t>(count)}))
        throw system_error("write", path);
      advanced_(archive_filter_bytes(outer_.get(), -1));
    }
  }

  fs::path file_;
  fs::path folder_;
  const std::function<void(long long)>& advanced_;
  long long limit_;
  long long written_ = 0;
  long long members_ = 0;
  Reader outer_ = new_reader();
  std::vector<char> chunk_ = std::vector<char>(chunk_size);
  std::map<std::string, std::string> links_;
};

}  // namespace

void unpack(const fs::path& archive_file, const fs::path& folder,
            const std::function<void(long long)>& advanced) {
  make_folders(folder);
  Unpacker(archive_file, folder, advanced).run();
}

}  // namespace cudaenv::downloader
