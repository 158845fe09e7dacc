#pragma once

// A shell cannot read a file's time without starting a process, but it can compare two files' times.
// So the hook gets, for each path that it watches, a stamp file with the time that the path had.
// Stamps are named by path and time, so all shells share them.

#include <cstdint>
#include <map>

#include "base/places.hpp"

namespace cudaenv::activation {

class Watches {
 public:
  /// Call this before reading the path, so that no change in between is lost.
  void add(const fs::path& path);

  /// Each path with its stamp. A path that does not exist has an empty stamp.
  std::map<std::string, std::string> stamps(const Places& places) const;

 private:
  std::map<std::string, std::int64_t> times_;
};

}  // namespace cudaenv::activation
