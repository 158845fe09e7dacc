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

/// Whether an option's name is one that turns CUDA on, such as USE_CUDA or GPU.
bool turns_cuda_on(std::string_view name);
/// `-DNAME=ON` for those options of a CMakeLists.txt that are off.
Strings cmake_definitions(std::string_view text);
/// `NAME=VALUE` for the variables of a Makefile that turn CUDA off, or name /usr/local/cuda.
Strings make_overrides(std::string_view text, const fs::path& toolkit);

}  // namespace cudaenv::build
