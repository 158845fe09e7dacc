#pragma once

#include "base/places.hpp"
#include "compat/architectures.hpp"
#include "machine/driver.hpp"

namespace cudaenv::build {

/// The GPUs that a build is for.
struct Targets {
  enum class Origin { named, variable, machine, guess };

  compat::Gpus gpus;  ///< In rising order.
  Origin origin = Origin::guess;
  bool with_ptx = false;         ///< For GPUs newer than these.
  bool keeps_own_lists = false;  ///< `--gpu keep`

  /// From the option, CUDAENV_GPU, the user's own list, the setting, or this machine. Else there is none yet.
  static Targets find(const std::string& option, const Environment& environment, const Places& places,
                      const machine::DriverFacts& driver);

  /// Those that a toolkit must be able to serve. A list in a variable is often an image's, and too wide.
  compat::Gpus required() const { return origin == Origin::variable ? compat::Gpus() : gpus; }
  /// Drops from such a list what the release has dropped. With none left, takes one of each generation.
  /// `accepted` is what torch takes, or empty.
  void settle(const Version& release, const std::vector<compat::Architecture>& accepted);
  std::vector<compat::Architecture> architectures() const;
  /// `RTX 4090 (8.9), 9.0`
  std::string describe() const;
};

/// `9.0a`
std::string dotted(const compat::Architecture& architecture);

}  // namespace cudaenv::build
