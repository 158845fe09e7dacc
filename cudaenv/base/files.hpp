#pragma once

// Questions about the file system. None throws: what cannot be read is treated as not there.

#include <boost/core/noncopyable.hpp>
#include <boost/filesystem/path.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cudaenv::inline base {

namespace fs = boost::filesystem;
using Paths = std::vector<fs::path>;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool is_program(const fs::path& path);
bool is_link(const fs::path& path);
/// True for anything at that name, a dangling link included.
bool is_present(const fs::path& path);
bool same_file(const fs::path& left, const fs::path& right);
/// By spelling alone; a folder is within itself.
bool is_within(const fs::path& path, const fs::path& folder);
/// Nanoseconds since the epoch, or 0 when missing.
std::int64_t modified_at(const fs::path& path);

std::string name_of(const fs::path& path);
/// Absolute and without `.` or a trailing slash. Links, and so `..`, stay as they are.
fs::path absolute_path(const fs::path& path);
/// With every link resolved, or an empty path.
fs::path real_path(const fs::path& path);
fs::path link_target(const fs::path& path);
/// Where it was, if it has been deleted; empty when not even that is known.
fs::path working_folder();

/// The entries' names in a folder, sorted.
Strings list_names(const fs::path& folder, std::string_view prefix = {});
/// The existing paths that match a relative pattern such as `lib/python3*/site-packages`.
/// A link that leads nowhere is not among them.
Paths expand(const fs::path& folder, std::string_view pattern);
/// The first of `folder / name` that exists, or an empty path.
fs::path first_existing(const fs::path& folder, const Strings& names);

/// Opens a regular file for reading. Never blocks on a FIFO or a device.
Descriptor open_regular(const fs::path& path);
/// At most `limit` bytes from the start of a regular file.
std::optional<std::string> read_file(const fs::path& path, std::size_t limit = std::size_t{1} << 20U);
/// As read_file, with empty text for a file that cannot be read.
std::string read_or_empty(const fs::path& path, std::size_t limit = std::size_t{1} << 20U);
/// Reads until the end or `limit` bytes. Nothing on an error.
std::optional<std::string> read_descriptor(int descriptor, std::size_t limit);

}  // namespace cudaenv::inline base
