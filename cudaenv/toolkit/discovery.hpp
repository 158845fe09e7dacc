#pragma once

#include <vector>

#include "base/environment.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::toolkit {

enum class Scope {
  user,
  machine  ///< Only what everyone shares: nothing from a home folder or an activated environment.
};

/// The installs in the usual places, each once.
std::vector<Install> discover(const Environment& environment, Scope scope = Scope::user);
/// The installs under a folder. It does not walk through an install or a Python environment.
std::vector<Install> discover_under(const fs::path& folder, int levels = 6);

/// The conda prefixes that the environment and conda's own list name.
Paths conda_prefixes(const Environment& environment);
/// The compiler that an `nvcc` leads to, through links, a build's launcher, and a script that names it.
fs::path nvcc_behind(const fs::path& nvcc);

}  // namespace cudaenv::toolkit
