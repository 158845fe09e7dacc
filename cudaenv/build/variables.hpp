#pragma once

#include "build/home.hpp"

namespace cudaenv::build {

/// The switch, through the build's own CUDA_HOME, with what tells build systems to make CUDA code for the
/// targets. It writes nothing.
Environment build_environment(const Plan& plan, const Home& home);

/// Puts an entry first on a list such as PATH.
void put_in_front(Environment& environment, const std::string& list, const fs::path& entry);

}  // namespace cudaenv::build
