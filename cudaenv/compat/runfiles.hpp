#pragma once

// NVIDIA's runfile, which is the only way to an nvcc older than its redistributable archives.

#include "base/version.hpp"

namespace cudaenv::compat {

/// Whether none of `install`'s sources has this release's nvcc.
bool needs_runfile(const Version& version);

struct Runfile {
  std::string name;  ///< Empty when it is unknown, or there is none for this processor.
  std::string page;  ///< Where NVIDIA offers it.

  /// For that update if one is named, else for the release's last.
  static Runfile of(const Version& version);
  std::string install_command() const;
  /// What to download from where, and the command that installs it.
  std::string advice() const;
};

/// The next step for someone who needs this release's nvcc.
std::string how_to_get_nvcc(const Version& version);

}  // namespace cudaenv::compat
