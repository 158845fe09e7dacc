#pragma once

// The one marked block that `init --install` keeps in a shell's rc file.

#include <optional>

#include "base/places.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::cli {

fs::path rc_file_of(dialect::Shell shell, const Environment& environment);
/// The line that turns the hook on.
std::string hook_line(dialect::Shell shell, const std::string& program);

/// Both keep the file's mode, its link and every other byte, and return whether they changed it.
bool install_block(const fs::path& rc_file, dialect::Shell shell);
bool uninstall_block(const fs::path& rc_file);

}  // namespace cudaenv::cli
