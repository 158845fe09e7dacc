#include "base/files.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <boost/filesystem.hpp>
#include <cerrno>
#include <climits>

namespace cudaenv::inline base {
namespace {

fs::file_status status_of(const fs::path& path, bool follows_links = true) {
  boost::system::error_code ignored;
  return follows_links ? fs::status(path, ignored) : fs::symlink_status(path, ignored);
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool is_file(const fs::path& path) { return fs::is_regular_file(status_of(path)); }
bool is_folder(const fs::path& path) { return fs::is_directory(status_of(path)); }
bool is_program(const fs::path& path) { return is_file(path) && ::access(path.c_str(), X_OK) == 0; }
bool is_link(const fs::path& path) { return fs::is_symlink(status_of(path, false)); }
bool is_present(const fs::path& path) { return fs::exists(status_of(path, false)); }

bool same_file(const fs::path& left, const fs::path& right) {
  boost::system::error_code failure;
  return fs::equivalent(left, right, failure) && !failure;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& inner = path.string();
  const std::string& outer = folder.string();
  if (outer.empty() || !inner.starts_with(outer)) return false;
  return inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/';
}

std::int64_t modified_at(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return 0;
  return std::int64_t{status.st_mtim.tv_sec} * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::string name_of(const fs::path& path) { return path.string().substr(path.string().rfind('/') + 1); }

fs::path absolute_path(const fs::path& path) {
  std::string clean;
  for (const std::string& part : split((path.is_absolute() ? path : working_folder() / path).string(), '/')) {
    if (!part.empty() && part != ".") clean.append("/").append(part);
  }
  return clean.empty() ? "/" : clean;
}

fs::path real_path(const fs::path& path) {
  std::array<char, PATH_MAX> resolved{};  // fs::canonical takes twice the system calls, which slows `use`.
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? fs::path(resolved.data()) : fs::path();
}

fs::path link_target(const fs::path& path) {
  boost::system::error_code ignored;
  return fs::read_symlink(path, ignored);
}

fs::path working_folder() {
  boost::system::error_code failure;
  fs::path folder = fs::current_path(failure);
  if (!failure) return folder;
  constexpr std::string_view mark = " (deleted)";
  const std::string former = link_target("/proc/self/cwd").string();
  return former.ends_with(mark) ? former.substr(0, former.size() - mark.size()) : "";
}

Strings list_names(const fs::path& folder, std::string_view prefix) {
  Strings names;
  boost::system::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (std::string name = name_of(entry->path()); name.starts_with(prefix)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

Paths expand(const fs::path& folder, std::string_view pattern) {
  if (folder.empty()) return {};
  Paths found{folder};
  for (const std::string& step : split(pattern, '/')) {
    Paths next;
    for (const fs::path& parent : found) {
      if (step.find_first_of("*?[") == std::string::npos) {
        if (fs::exists(status_of(parent / step))) next.push_back(parent / step);
        continue;
      }
      for (const std::string& name : list_names(parent)) {
        if (::fnmatch(step.c_str(), name.c_str(), 0) == 0 && fs::exists(status_of(parent / name)))
          next.push_back(parent / name);
      }
    }
    found = std::move(next);
  }
  return found;
}

fs::path first_existing(const fs::path& folder, const Strings& names) {
  for (const std::string& name : names) {
    if (fs::exists(status_of(folder / name))) return folder / name;
  }
  return {};
}

Descriptor open_regular(const fs::path& path) {
  if (!is_file(path)) return Descriptor();
  return Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

std::optional<std::string> read_descriptor(int descriptor, std::size_t limit) {
  std::string bytes;
  std::array<char, 8192> chunk{};
  while (bytes.size() < limit) {
    const ssize_t count = ::read(descriptor, chunk.data(), std::min(chunk.size(), limit - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

std::optional<std::string> read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file = open_regular(path);
  return file ? read_descriptor(file.get(), limit) : std::nullopt;
}

std::string read_or_empty(const fs::path& path, std::size_t limit) {
  return read_file(path, limit).value_or("");
}

}  // namespace cudaenv::inline base
