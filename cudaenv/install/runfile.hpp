#pragma once

// Running NVIDIA's runfile for its toolkit alone.

#include "install/source.hpp"

namespace cudaenv::install {

/// For root, the user who runs a runfile and what comes out of it: sudo's caller, else `nobody`.
std::optional<Account> runfile_account(const Environment& environment);

/// Fills the tree. Root reads what the installer left with that account's rights alone.
void run_runfile(const Recipe& recipe, const fs::path& tree, const fs::path& scratch,
                 const InstallContext& context);

}  // namespace cudaenv::install
