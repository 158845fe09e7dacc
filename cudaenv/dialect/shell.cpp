#include "dialect/shell.hpp"

#include <unistd.h>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace cudaenv::dialect {
namespace {

/// Double quotes around the apostrophe also read the same under zsh's RC_QUOTES.
std::string quote_posix(std::string_view text) { return "'" + replace_all(text, "'", R"('"'"')") + "'"; }

std::string escaped(std::string_view text) {
  return replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'");
}

std::string quote_fish(std::string_view text) { return "'" + escaped(text) + "'"; }

/// Outside quotes, a backslash works whatever `backslash_quote` says.
std::string quote_tcsh(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += contains("'!\\", {&c, 1}) ? fmt::format("'\\{}'", c) : std::string{c};
  return quoted + '\'';
}

constexpr std::array shells{
    ShellInfo{.shell = Shell::bash, .name = "bash", .quote = quote_posix, .rc_names = {".bashrc"}},
    ShellInfo{
        .shell = Shell::zsh,
        .name = "zsh",
        .quote = quote_posix,
        .assign = "typeset -g {}={}",
        .rc_variable = "ZDOTDIR",
        .rc_names = {".zshrc"},
        .drops_repeats = true,
    },
    ShellInfo{
        .shell = Shell::fish,
        .name = "fish",
        .quote = quote_fish,
        .export_value = "set -gx {} {}",
        .unset = "set -eg {}; or true",
        .typed_unset = "set -e {}",
        .assign = "set -g {} {}",
        .assign_list = "set -g {}{}",
        .evaluate = "{} | source",
        .guard = "test -x {0}; and {1}",
        .rc_variable = "XDG_CONFIG_HOME",
        .rc_folder = ".config",
        .rc_names = {"fish/config.fish"},
        .exports_saved_path = true,
        .reads_posix_quotes = false,
    },
    ShellInfo{
        .shell = Shell::tcsh,
        .name = "tcsh",
        .other_name = "csh",
        .quote = quote_tcsh,
        .export_value = "setenv {} {}",
        .unset = "unsetenv {}",
        .assign = "set {} = {}",
        .assign_list = "set {} = ({} )",
        .evaluate = "eval \"`{}`\"",
        // The path stays in a variable, since quotes do not nest inside backquotes.
        .guard = "set _cudaenv_bin = {0}\nif (-x $_cudaenv_bin:q) eval \"`\"\\$\"_cudaenv_bin:q init tcsh`\"",
        .rc_names = {".tcshrc", ".cshrc"},
        // It has no functions, and its aliases cannot loop.
        .load_hook_file = "source $_cudaenv_script:q init;\n",
        .reads_only_stdout = true,
        .reads_posix_quotes = false,
        .refuses_newlines = true,
    },
};

std::string statement(std::string_view pattern, std::string_view name, std::string_view value = {}) {
  return fmt::format(fmt::runtime(pattern), name, value) + ";\n";
}

}  // namespace

Strings shell_names() {
  Strings names;
  for (const ShellInfo& row : shells) names.emplace_back(row.name);
  return names;
}

const ShellInfo& info(Shell shell) { return *std::ranges::find(shells, shell, &ShellInfo::shell); }

std::optional<Shell> shell_named(std::string_view name) {
  name = trim(name.substr(name.rfind('/') + 1), "-");
  for (const ShellInfo& row : shells) {
    if (!name.empty() && is_one_of(name, {row.name, row.other_name})) return row.shell;
  }
  return std::nullopt;
}

Shell calling_shell(const Environment& environment) {
  const std::string parent(trim(read_or_empty(fmt::format("/proc/{}/comm", ::getppid()), 64)));
  return shell_named(parent).value_or(shell_named(environment.get("SHELL")).value_or(Shell::bash));
}

std::string quote(Shell shell, std::string_view text) {
  const ShellInfo& row = info(shell);
  if (row.refuses_newlines && contains(text, "\n"))
    throw bad_input(fmt::format("{} cannot be given a value with a newline: {}", row.name, text),
                    "rename that folder");
  return row.quote(text);
}

std::string quote_if_needed(std::string_view text) {
  const auto is_safe = [](char c) { return is_letter(c) || is_digit(c) || contains("_-+=/.,:@%", {&c, 1}); };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  return printable(text) == text ? quote_posix(text) : "$'" + printable(escaped(text)) + "'";
}

std::string command_line(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(quote_if_needed(word));
  return join(quoted, " ");
}

std::string command_line(Shell shell, const Strings& words) {
  const ShellInfo& row = info(shell);
  Strings quoted;
  for (const std::string& word : words) {
    const std::string posix = quote_if_needed(word);
    quoted.push_back(row.reads_posix_quotes || !posix.starts_with('\'') ? posix : row.quote(word));
  }
  return join(quoted, " ");
}

std::string render(Shell shell, const Change& change) {
  const ShellInfo& row = info(shell);
  std::string code;
  for (const auto& [name, value] : change)
    code += value ? statement(row.export_value, name, quote(shell, *value)) : statement(row.unset, name);
  return code;
}

std::string assign(Shell shell, std::string_view name, std::string_view value) {
  return statement(info(shell).assign, name, quote(shell, value));
}

std::string assign_list(Shell shell, std::string_view name, const Strings& values) {
  std::string items;
  for (const std::string& value : values) items += ' ' + quote(shell, value);
  return statement(info(shell).assign_list, name, items);
}

std::string typed_statement(Shell shell, std::string_view name, std::string_view value) {
  const ShellInfo& row = info(shell);
  const std::string_view unset = row.typed_unset.empty() ? row.unset : row.typed_unset;
  return fmt::format(fmt::runtime(value.empty() ? unset : row.export_value), quote_if_needed(name),
                     command_line(shell, {std::string(value)}));
}

std::string evaluate(Shell shell, std::string_view command) {
  return fmt::format(fmt::runtime(info(shell).evaluate), command);
}

std::string hook_line(Shell shell, std::string_view program) {
  return evaluate(shell, fmt::format("{} init {}", program, to_string(shell)));
}

}  // namespace cudaenv::dialect
