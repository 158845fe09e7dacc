#pragma once

#include "dialect/shell.hpp"

namespace cudaenv {

/// The shell that ran this program, else the login shell, else bash.
Shell calling_shell(const Environment& environment);

}  // namespace cudaenv
