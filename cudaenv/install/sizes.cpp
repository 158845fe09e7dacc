#include "install/sizes.hpp"

#include <sys/stat.h>

#include <map>

namespace cudaenv::install {
namespace {

long long space_under(const fs::path& path, std::map<ino_t, nlink_t>& names_seen) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  long long bytes = status.st_blocks * 512LL;
  if (!S_ISDIR(status.st_mode)) return ++names_seen[status.st_ino] == status.st_nlink ? bytes : 0;
  for (const std::string& name : list_names(path)) bytes += space_under(path / name, names_seen);
  return bytes;
}

}  // namespace

long long size_of(const fs::path& file) {
  struct stat status {};
  return ::stat(file.c_str(), &status) == 0 ? status.st_size : 0;
}

long long space_held_by(const fs::path& path) {
  std::map<ino_t, nlink_t> names_seen;
  return space_under(path, names_seen);
}

std::string size_text(long long bytes) {
  if (bytes < 999'500) return fmt::format("{} kB", (bytes + 500) / 1000);
  if (bytes < 999'500'000) return fmt::format("{} MB", (bytes + 500'000) / 1'000'000);
  const long long tenths = (bytes + 50'000'000) / 100'000'000;
  return fmt::format("{}.{} GB", tenths / 10, tenths % 10);
}

}  // namespace cudaenv::install
