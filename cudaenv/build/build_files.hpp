#pragma once

// What must be overridden in a project's CMakeLists.txt or Makefile, by their text.

#include "base/environment.hpp"

namespace cudaenv::build {

/// Whether an option's name is one that turns CUDA on, such as USE_CUDA or GPU.
bool turns_cuda_on(std::string_view name);
/// `-DNAME=ON` for those options of a CMakeLists.txt that are off.
Strings cmake_definitions(std::string_view text);
/// `NAME=VALUE` for the variables of a Makefile that turn CUDA off, name a toolkit, or name a release of gcc
/// that this machine lacks.
Strings make_overrides(std::string_view text, const fs::path& toolkit, const Environment& environment);

}  // namespace cudaenv::build
