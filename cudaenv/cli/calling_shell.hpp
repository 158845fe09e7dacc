#pragma once

#include "dialect/shell.hpp"

namespace cudaenv::cli {

/// The shell that ran this program, else the login shell, else bash.
dialect::Shell calling_shell(const Environment& environment);

}  // namespace cudaenv::cli
