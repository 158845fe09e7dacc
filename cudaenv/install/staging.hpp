#pragma once

#include "install/planner.hpp"

namespace cudaenv::install {

/// Looks at the new installs as they read in staging, and throws to stop them.
using Check = std::function<void(const std::vector<Install>& staged)>;

/// Builds the trees of the steps that are not done, has them checked, and publishes each by one rename.
/// Every step is done afterwards. The caller holds the installs' lock.
void carry_out(std::vector<Step>& steps, const InstallContext& context, const Check& check);

/// A step's folder as an install. Throws when its files are not what the recipe says.
Install read_tree(const fs::path& tree, const Recipe& recipe);

}  // namespace cudaenv::install
