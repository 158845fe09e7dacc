#pragma once

// Reading installs from disk. Nothing that is found is ever run or loaded.

#include <optional>
#include <vector>

#include "toolkit/contents.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::toolkit {

/// The unnamed installs whose root is this folder, and the wheels inside it if it is a Python prefix.
std::vector<Install> read_installs(const fs::path& folder);
/// As read_installs, also from a part of an install: its nvcc, `bin`, `lib64` or `nvidia` folder.
std::vector<Install> read_installs_around(const fs::path& path);
/// What is now at a known install's place, if anything.
std::optional<Install> read_again(const Install& known);

Contents contents_of(const Install& install);
Contents contents_of(const Combination& combination);

/// The site-packages folders of a Python prefix.
Paths site_packages_under(const fs::path& prefix);

}  // namespace cudaenv::toolkit
