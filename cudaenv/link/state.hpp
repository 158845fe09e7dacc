#pragma once

#include "base/files.hpp"

namespace cudaenv::link {

inline constexpr const char* default_link = "/usr/local/cuda";

/// What stands at the link's path, and what manages it.
struct LinkState {
  enum class Type { absent, link, folder, other };

  Type type = Type::absent;
  fs::path target;    ///< As written in the link, or in the alternative when a group owns it.
  std::string group;  ///< The alternatives group that owns the link, if any.
  bool automatic = false;
  Paths choices;  ///< The group's registered targets.

  static LinkState of(const fs::path& link);
};

/// Every folder and link that the kernel passes on its way to `path`, the end included.
Paths steps_to(const fs::path& path);

}  // namespace cudaenv::link
