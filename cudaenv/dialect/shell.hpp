#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dialect/change.hpp"

namespace cudaenv::dialect {

enum class Shell { bash, zsh, fish, tcsh };

/// From a name or a path, such as `zsh`, `-bash` or `/usr/bin/fish`.
std::optional<Shell> shell_named(std::string_view name);
std::string_view to_string(Shell shell);

/// One word that the shell reads back as exactly `text`. tcsh cannot evaluate a newline, and refuses it.
std::string quote(Shell shell, std::string_view text);
/// For commands that people paste: quoted only when it must be, and never with a control character.
std::string quote_if_needed(std::string_view text);
std::string command_line(const Strings& words);

/// Statements that apply the change to exported variables.
std::string render(Shell shell, const Change& change);
/// Statements that set a variable of the shell itself, which children do not inherit.
std::string assign(Shell shell, std::string_view name, std::string_view value);
std::string assign_list(Shell shell, std::string_view name, const Strings& values);

}  // namespace cudaenv::dialect
