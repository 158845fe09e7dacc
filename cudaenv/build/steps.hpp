#pragma once

#include "build/home.hpp"

namespace cudaenv::build {

/// The commands of a build: the user's, or those that the folder's build system takes.
struct Steps {
  std::vector<Strings> commands;
  Strings if_that_fails;  ///< make again with one job, since many Makefiles do not state all that they need.
  fs::path folder;        ///< Where the results will be, when that is not just the working folder.
  Strings tools;          ///< Requirements for programs that the machine lacks, such as `ninja`.
  Strings changes;

  static Steps of(const Plan& plan, const Home& home, const Environment& environment);
};

}  // namespace cudaenv::build
