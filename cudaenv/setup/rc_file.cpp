#include "setup/rc_file.hpp"

#include <unistd.h>

#include "base/embedded.hpp"
#include "base/writing.hpp"

namespace cudaenv::setup {
namespace {

constexpr std::string_view opening = "# >>> cudaenv >>>";
constexpr std::string_view closing = "# <<< cudaenv <<<";
// The opening line remembers what else must be undone.
constexpr const char* ended_a_line = " (the line above had no newline)";
constexpr const char* made_the_file = " (this file is new)";

struct Parts {
  std::string head;
  std::string note;
  std::string tail;
};

std::size_t line_starting(const std::string& text, std::string_view start, std::size_t from) {
  return ('\n' + text).find(fmt::format("\n{}", start), from);
}

std::optional<Parts> around_block(const std::string& text, const fs::path& file) {
  const std::size_t start = line_starting(text, opening, 0);
  if (start == std::string::npos) return std::nullopt;
  const std::size_t end = line_starting(text, closing, start);
  if (end == std::string::npos)
    throw Error(fmt::format("{} has `{}` with no `{}` after it", file, opening, closing),
                "delete that block by hand");
  return Parts{text.substr(0, start), std::string(before(text.substr(start + opening.size()), "\n")),
               std::string(after(text.substr(end), "\n"))};
}

/// Dotfile managers make rc files links, which must stay links.
fs::path real_file(fs::path file) {
  for (int links = 0; is_link(file); ++links) {
    if (links == 40) throw Error(file.string() + " is a loop of links", "mend it, then try again");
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
    throw Error(file.string() + " is not a readable file of less than 16 MiB",
                "add the line from `cudaenv init --help` by hand");
  if (::access(file.c_str(), W_OK) != 0) throw system_error("write", file);
  return text;
}

}  // namespace

std::string startup_code(Shell shell, const Places& places) {
  const dialect::ShellInfo& row = info(shell);
  const std::string program = assign(shell, "_cudaenv_bin", this_program().string());
  const std::string_view hook = embedded_file(fmt::format("shell/hook.{}", row.name));
  if (row.load_hook_file.empty())
    return fmt::format("{}{}{}", program, embedded_file(fmt::format("completions/cudaenv.{}", row.name)),
                       hook);
  const fs::path file = places.cache("hooks") / fmt::format("{}.{}", digest(hook), row.name);
  if (read_or_empty(file) != hook) write_atomically(file, hook);
  return program + assign(shell, "_cudaenv_script", file.string()).append(row.load_hook_file);
}

fs::path rc_file_of(Shell shell, const Environment& environment, const Places& places) {
  if (places.home.empty()) throw Error("HOME is not set, so there is no rc file", "set HOME");
  const dialect::ShellInfo& row = info(shell);
  const Paths chosen = environment.folders(row.rc_variable);
  const fs::path folder = chosen.empty() ? places.home / std::string(row.rc_folder) : chosen[0];
  for (const std::string_view name : row.rc_names) {
    if (!name.empty() && !real_path(folder / std::string(name)).empty()) return folder / std::string(name);
  }
  return folder / std::string(row.rc_names[0]);
}

bool install_block(const fs::path& rc_file, Shell shell) {
  const fs::path file = real_file(rc_file);
  const std::optional<std::string> old = read_rc(file);
  const std::string text = old.value_or("");
  Parts parts = around_block(text, file).value_or(Parts{.head = text, .note = old ? "" : made_the_file});
  if (!parts.head.empty() && !parts.head.ends_with('\n')) parts = {text + '\n', ended_a_line, ""};
  const std::string program = quote(shell, this_program().string());
  const std::string line = fmt::format(fmt::runtime(info(shell).guard), program, hook_line(shell, program));
  const std::string edited =
      fmt::format("{}{}{}\n{}\n{}\n{}", parts.head, opening, parts.note, line, closing, parts.tail);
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
  const std::string rest = parts->head + parts->tail;
  parts->note == made_the_file&& rest.empty() ? remove_tree(file) : write_atomically(file, rest);
  return true;
}

}  // namespace cudaenv::setup
