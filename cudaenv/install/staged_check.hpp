#pragma once

// The proof that comes before anything is published. Each throws when the new files do not work.

#include "install/source.hpp"

namespace cudaenv::install {

/// Loads every staged library and compiles a program, in the environment that `use` would give.
/// Add-ons with no toolkit among `staged` are tried beside `toolkit`, else a registered one that suits.
void check_staged(const InstallContext& context, const std::vector<Install>& staged,
                  std::optional<Install> toolkit);

/// The same for what a runfile left, when root installs it: none of it is run or loaded with root's rights.
void check_staged_as(const Account& account, const InstallContext& context, const fs::path& tree,
                     const Recipe& recipe);

/// Has the toolkit's nvcc build and run a program with this compiler.
void check_host_compiler(const InstallContext& context, const Install& toolkit, const fs::path& compiler);

}  // namespace cudaenv::install
