#pragma once

#include <array>

#include "dialect/change.hpp"

namespace cudaenv::dialect {

enum class Shell { bash, zsh, fish, tcsh };

/// All that tells one shell from another, beside its files in shell/ and completions/.
/// The defaults are a POSIX shell's.
struct ShellInfo {
  Shell shell;
  std::string_view name;
  std::string_view other_name;
  std::string (*quote)(std::string_view text);

  // Statements, as fmt patterns of a name and a quoted value.
  std::string_view export_value = "export {}={}";
  std::string_view unset = "unset {}";
  std::string_view typed_unset;  ///< As people would write it, where that differs.
  std::string_view assign = "{}={}";
  std::string_view assign_list = "{}=({} )";
  /// Runs the code that a command prints.
  std::string_view evaluate = "eval \"$({})\"";
  /// For the rc file: runs the line {1} if the program {0} is still there.
  std::string_view guard = "if [ -x {0} ]; then {1}; fi";

  std::string_view rc_variable;              ///< Names the folder of the rc file.
  std::string_view rc_folder;                ///< Else that folder, under HOME.
  std::array<std::string_view, 2> rc_names;  ///< The second is read only when the first is missing.
  /// Where the hook must be a file, the statement that loads it. Otherwise `init` prints the hook itself.
  std::string_view load_hook_file;

  bool drops_repeats = false;       ///< From lists such as PATH.
  bool exports_saved_path = false;  ///< A venv's activate script exports the PATH that it saves.
  bool reads_only_stdout = false;   ///< It can capture no other descriptor, nor a captured exit status.
  bool reads_posix_quotes = true;   ///< Also around `!` and `\`.
  bool refuses_newlines = false;    ///< In a value that it evaluates.
};

Strings shell_names();
const ShellInfo& info(Shell shell);
inline std::string_view to_string(Shell shell) { return info(shell).name; }
/// From a name or a path, such as `zsh`, `-bash` or `/usr/bin/fish`.
std::optional<Shell> shell_named(std::string_view name);
/// The shell that ran this program, else the login shell, else bash.
Shell calling_shell(const Environment& environment);

/// One word that the shell reads back as exactly `text`. Throws for a newline that it would refuse.
std::string quote(Shell shell, std::string_view text);
/// For commands that people paste: quoted only when it must be, and never with a control character.
std::string quote_if_needed(std::string_view text);
std::string command_line(const Strings& words);
/// The same in one shell's own quotes.
std::string command_line(Shell shell, const Strings& words);

/// Statements that apply the change to exported variables.
std::string render(Shell shell, const Change& change);
/// Statements that set a variable of the shell itself, which children do not inherit.
std::string assign(Shell shell, std::string_view name, std::string_view value);
std::string assign_list(Shell shell, std::string_view name, const Strings& values);
/// For people to paste: sets an exported variable, or with an empty value unsets it.
std::string typed_statement(Shell shell, std::string_view name, std::string_view value);
/// Runs the code that a command prints.
std::string evaluate(Shell shell, std::string_view command);
/// The line that turns the hook on.
std::string hook_line(Shell shell, std::string_view program);

}  // namespace cudaenv::dialect
