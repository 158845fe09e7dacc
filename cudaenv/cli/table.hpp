#pragma once

#include <optional>

#include "cli/command.hpp"

namespace cudaenv::cli {

/// In the order of `--help`.
std::vector<Command> all_commands();
/// By name or alias.
std::optional<Command> find_command(std::string_view name);

/// Runs a command line that starts with the command's name, and returns the exit code. Errors are printed.
int dispatch(Context& context, const Strings& words);

// What shells and shims call. These are not for people, so they are not in the table.
int run_hook(Context& context, const Strings& words);
int run_completion(Context& context, const Strings& words);
int run_launch(Context& context, const Strings& words);

}  // namespace cudaenv::cli
