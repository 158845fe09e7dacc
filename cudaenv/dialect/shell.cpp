#include "dialect/shell.hpp"

#include <array>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace cudaenv::dialect {
namespace {

constexpr std::array<std::string_view, 4> shell_names{"bash", "zsh", "fish", "tcsh"};

std::string export_statement(Shell shell, const std::string& name, const std::string& value) {
  if (shell == Shell::fish) return fmt::format("set -gx {} {};\n", name, quote(shell, value));
  if (shell == Shell::tcsh) return fmt::format("setenv {} {};\n", name, quote(shell, value));
  return fmt::format("export {}={};\n", name, quote(shell, value));
}

std::string unset_statement(Shell shell, const std::string& name) {
  if (shell == Shell::fish) return fmt::format("set -eg {}; or true;\n", name);
  return fmt::format("{}{};\n", shell == Shell::tcsh ? "unsetenv " : "unset ", name);
}

}  // namespace

std::optional<Shell> shell_named(std::string_view name) {
  name = trim(name.substr(name.rfind('/') + 1), "-");
  if (name == "csh") return Shell::tcsh;
  for (std::size_t i = 0; i < shell_names.size(); ++i) {
    if (name == shell_names.at(i)) return static_cast<Shell>(i);
  }
  return std::nullopt;
}

std::string_view to_string(Shell shell) { return shell_names.at(static_cast<std::size_t>(shell)); }

std::string quote(Shell shell, std::string_view text) {
  if (shell == Shell::fish)
    return fmt::format("'{}'", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
  if (shell == Shell::tcsh) {
    if (contains(text, "\n")) {
      throw bad_input(fmt::format("tcsh cannot be given a value with a newline: {}", text),
                      "rename that folder");
    }
    // Outside quotes, a backslash works whatever `backslash_quote` says.
    std::string quoted = "'";
    for (const char c : text)
      quoted += c == '\'' || c == '!' || c == '\\' ? fmt::format("'\\{}'", c) : fmt::format("{}", c);
    return quoted + '\'';
  }
  // Double quotes around the apostrophe also read the same under zsh's RC_QUOTES.
  return fmt::format("'{}'", replace_all(text, "'", R"('"'"')"));
}

std::string quote_if_needed(std::string_view text) {
  const auto is_safe = [](char c) { return is_letter(c) || is_digit(c) || contains("_-+=/.,:@%", {&c, 1}); };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  if (printable(text) == text) return quote(Shell::bash, text);
  return fmt::format("$'{}'", printable(replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'")));
}

std::string command_line(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(quote_if_needed(word));
  return join(quoted, " ");
}

std::string render(Shell shell, const Change& change) {
  std::string code;
  for (const auto& [name, value] : change)
    code += value ? export_statement(shell, name, *value) : unset_statement(shell, name);
  return code;
}

std::string assign(Shell shell, std::string_view name, std::string_view value) {
  if (shell == Shell::fish) return fmt::format("set -g {} {};\n", name, quote(shell, value));
  if (shell == Shell::tcsh) return fmt::format("set {} = {};\n", name, quote(shell, value));
  return fmt::format("{}{}={};\n", shell == Shell::zsh ? "typeset -g " : "", name, quote(shell, value));
}

std::string assign_list(Shell shell, std::string_view name, const Strings& values) {
  std::string items;
  for (const std::string& value : values) items += ' ' + quote(shell, value);
  if (shell == Shell::fish) return fmt::format("set -g {}{};\n", name, items);
  return shell == Shell::tcsh ? fmt::format("set {} = ({} );\n", name, items)
                              : fmt::format("{}=({} );\n", name, items);
}

}  // namespace cudaenv::dialect
