#pragma once

#include "cli/command.hpp"

namespace cudaenv::cli {

/// Throws bad input that points to the command's help. With `--help`, nothing else is checked.
Arguments parse_arguments(const Command& command, const Strings& words);

}  // namespace cudaenv::cli
