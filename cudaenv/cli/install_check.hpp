#pragma once

// The proof that comes before anything is published. Each throws when the new files do not work.

#include "cli/context.hpp"
#include "install/source.hpp"

namespace cudaenv {

/// Loads every staged library and compiles a program, in the environment that `use` would give.
/// Add-ons with no toolkit among `staged` are tried beside `toolkit`, else a registered one that suits.
void check_staged(Context& context, const Workshop& workshop, const std::vector<Install>& staged,
                  std::optional<Install> toolkit);

/// Has the toolkit's nvcc build and run a program with this compiler.
void check_host_compiler(const Workshop& workshop, const Install& toolkit, const fs::path& compiler);

}  // namespace cudaenv
