#include "activation/stamps.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"

namespace cudaenv::activation {
namespace {

/// False when it cannot be made, or when this file system keeps coarser times than the path's.
bool make_stamp(const fs::path& stamp, std::int64_t time) {
  if (modified_at(stamp) == time) return true;
  const std::string name = name_of(stamp);
  // A shell whose stamp goes takes that as a change, which it is.
  for (const std::string& older : list_names(stamp.parent_path(), before(name, "."))) {
    if (older != name) ::unlink((stamp.parent_path() / older).c_str());
  }
  const Descriptor file(::open(stamp.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  const timespec when{time / 1'000'000'000, time % 1'000'000'000};
  const std::array<timespec, 2> times{when, when};
  return file && ::futimens(file.get(), times.data()) == 0 && modified_at(stamp) == time;
}

}  // namespace

void Watches::add(const fs::path& path) {
  if (!path.empty()) times_.emplace(path.string(), modified_at(path));
}

std::map<std::string, std::string> Watches::stamps(const Places& places) const {
  std::map<std::string, std::string> all;
  fs::path folder;
  for (const auto& [path, time] : times_) {
    if (time == 0) {
      if (!is_file(path) && !is_folder(path)) all[path] = "";
      continue;
    }
    try {
      if (folder.empty()) folder = places.cache("stamps");
    } catch (const Error&) {
      continue;  // With nowhere to write, the hook still follows pins and variables.
    }
    const fs::path stamp = folder / fmt::format("{}.{}", digest(host_name() + path), time);
    if (make_stamp(stamp, time)) all[path] = stamp.string();
  }
  return all;
}

}  // namespace cudaenv::activation
