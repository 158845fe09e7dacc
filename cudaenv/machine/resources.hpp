#pragma once

// What this process may use. In a container or a cluster job that is far less than the machine has.

#include "base/environment.hpp"
#include "base/files.hpp"

namespace cudaenv::machine {

/// `root` stands for `/` in tests.
int usable_processors(const fs::path& root = "/");
/// The bytes that can be taken before the machine swaps, or a control group's limit kills something.
long long available_memory(const fs::path& root = "/");
/// Why nvcc cannot work in TMPDIR, as `is no folder`; else empty. Unlike gcc, it tries no other folder.
std::string fault_of_tmpdir(const Environment& environment);

}  // namespace cudaenv::machine
