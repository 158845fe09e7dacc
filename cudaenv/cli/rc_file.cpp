#include "cli/rc_file.hpp"

#include <unistd.h>

#include "base/writing.hpp"

namespace cudaenv::cli {
namespace {

constexpr std::string_view opening = "# >>> cudaenv >>>";
constexpr std::string_view closing = "# <<< cudaenv <<<";
// The opening line remembers what else must be undone.
constexpr std::string_view ended_a_line = " (the line above had no newline)";
constexpr std::string_view made_the_file = " (this file is new)";

struct Parts {
  std::string head;
  std::string note;
  std::string tail;
};

std::size_t line_starting(const std::string& text, std::string_view start, std::size_t from) {
  std::size_t at = text.find(start, from);
  while (at != std::string::npos && at != 0 && text[at - 1] != '\n') at = text.find(start, at + 1);
  return at;
}

std::optional<Parts> around_block(const std::string& text, const fs::path& file) {
  const std::size_t start = line_starting(text, opening, 0);
  if (start == std::string::npos) return std::nullopt;
  const std::size_t end = line_starting(text, closing, start);
  if (end == std::string::npos)
    throw Error(fmt::format("{} has `{}` with no `{}` after it", file, opening, closing),
                "delete that block by hand");
  const std::string_view all = text;
  return Parts{text.substr(0, start), std::string(before(all.substr(start + opening.size()), "\n")),
               std::string(after(all.substr(end), "\n"))};
}

/// Dotfile managers make rc files links, which must stay links.
fs::path real_file(fs::path file) {
  for (int links = 0; is_link(file); ++links) {
    if (links == 40) throw Error(fmt::format("{} is a loop of links", file), "mend it, then try again");
    const fs::path target = link_target(file);
    file = target.is_absolute() ? target : file.parent_path() / target;
  }
  return file;
}

std::optional<std::string> read_rc(const fs::path& file) {
  constexpr std::size_t limit = std::size_t{16} << 20U;
  if (!is_present(file)) return std::nullopt;
  std::optional<std::string> text = read_file(file, limit);
  if (!text || text->size() == limit)
    throw Error(fmt::format("{} is not a readable file of less than 16 MiB", file),
                "add the line from `cudaenv init --help` by hand");
  if (::access(file.c_str(), W_OK) != 0) throw system_error("write", file);
  return text;
}

std::string guarded_line(dialect::Shell shell) {
  const std::string program = dialect::quote(shell, this_program().string());
  const std::string line = hook_line(shell, program);
  if (shell == dialect::Shell::fish) return fmt::format("test -x {}; and {}", program, line);
  if (shell == dialect::Shell::tcsh) {
    // The path stays in a variable, since quotes do not nest inside backquotes.
    return fmt::format("set _cudaenv_bin = {}\nif (-x $_cudaenv_bin:q) {}", program,
                       hook_line(shell, R"("\$"_cudaenv_bin:q)"));
  }
  return fmt::format("if [ -x {} ]; then {}; fi", program, line);
}

}  // namespace

fs::path rc_file_of(dialect::Shell shell, const Environment& environment) {
  const Places places = Places::from(environment);
  if (places.home.empty()) throw Error("HOME is not set, so there is no rc file", "set HOME");
  const auto folder = [&](const char* variable, const fs::path& usual) {
    const Paths chosen = environment.folders(variable);
    return chosen.empty() ? usual : chosen[0];
  };
  if (shell == dialect::Shell::zsh) return folder("ZDOTDIR", places.home) / ".zshrc";
  if (shell == dialect::Shell::fish)
    return folder("XDG_CONFIG_HOME", places.home / ".config") / "fish/config.fish";
  if (shell == dialect::Shell::bash) return places.home / ".bashrc";
  const fs::path existing = first_existing(places.home, {".tcshrc", ".cshrc"});  // tcsh reads only the first.
  return existing.empty() ? places.home / ".tcshrc" : existing;
}

std::string hook_line(dialect::Shell shell, const std::string& program) {
  if (shell == dialect::Shell::fish) return program + " init fish | source";
  if (shell == dialect::Shell::tcsh) return fmt::format("eval \"`{} init tcsh`\"", program);
  return fmt::format("eval \"$({} init {})\"", program, to_string(shell));
}

bool install_block(const fs::path& rc_file, dialect::Shell shell) {
  const fs::path file = real_file(rc_file);
  const std::optional<std::string> old = read_rc(file);
  const std::string text = old.value_or("");
  Parts parts =
      around_block(text, file).value_or(Parts{.head = text, .note = std::string(old ? "" : made_the_file)});
  if (!parts.head.empty() && !parts.head.ends_with('\n'))
    parts = {text + '\n', std::string(ended_a_line), ""};
  const std::string edited = fmt::format("{}{}{}\n{}\n{}\n{}", parts.head, opening, parts.note,
                                         guarded_line(shell), closing, parts.tail);
  if (edited == text) return false;
  make_folders(file.parent_path());
  write_atomically(file, edited);
  return true;
}

bool uninstall_block(const fs::path& rc_file) {
  const fs::path file = real_file(rc_file);
  std::optional<Parts> parts = around_block(read_rc(file).value_or(""), file);
  if (!parts) return false;
  if (parts->note == ended_a_line && parts->tail.empty() && !parts->head.empty()) parts->head.pop_back();
  if (parts->note == made_the_file && parts->head.empty() && parts->tail.empty()) {
    remove_tree(file);
  } else {
    write_atomically(file, parts->head + parts->tail);
  }
  return true;
}

}  // namespace cudaenv::cli
