#pragma once

#include "base/environment.hpp"

namespace cudaenv::build {

/// Does the call that a build made to a launcher in its CUDA_HOME, and returns the compiler's exit code.
int run_compiler(const fs::path& launcher, const Strings& arguments, Environment environment);

}  // namespace cudaenv::build
