#pragma once

// `install gcc`: conda-forge's g++, with a sysroot from before the glibc headers that nvcc trips over.

#include "install/source.hpp"

namespace cudaenv::install {

/// `torch_limit` is the newest major that the installed torch accepts, or 0.
Recipe resolve_host_compiler(const Install& toolkit, int torch_limit, const InstallContext& context);

/// Makes the prefix, gives `check` its `bin/…-g++`, and publishes it. The caller holds the installs' lock.
void install_host_compiler(const Recipe& recipe, const InstallContext& context,
                           const std::function<void(const fs::path& compiler)>& check);

}  // namespace cudaenv::install
