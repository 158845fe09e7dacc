#pragma once

// What a shell runs as it starts: one marked block in its rc file, and the code which that block loads.

#include "base/places.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::setup {

using dialect::Shell;

/// The hook and the completions.
std::string startup_code(Shell shell, const Places& places);
fs::path rc_file_of(Shell shell, const Environment& environment, const Places& places);

/// Both keep the file's mode, its link and every other byte, and return whether they changed it.
bool install_block(const fs::path& rc_file, Shell shell);
bool uninstall_block(const fs::path& rc_file);

}  // namespace cudaenv::setup
