// Reads the assignments in shell start-up files. Nothing in them is ever run.

#include "activation/record.hpp"
#include "doctor/gather/gather.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t most_files = 256;
constexpr std::size_t longest_value = 8192;

Paths files_in(const Paths& folders, std::string_view patterns) {
  Paths files;
  for (const fs::path& folder : folders) {
    for (const std::string& pattern : words(patterns)) append(files, expand(folder, pattern));
  }
  return files;
}

Paths user_files(const Environment& environment, const fs::path& home) {
  Paths files = files_in({home},
                         ".profile .bash_profile .bash_login .bashrc .zshenv .zprofile .zshrc .cshrc .tcshrc "
                         ".config/fish/conf.d/*.fish .config/fish/config.fish");
  append(files, files_in(environment.folders("ZDOTDIR"), ".zsh[er]*"));
  append(files, files_in(environment.folders("XDG_CONFIG_HOME"), "fish/config.fish"));
  return files;
}

bool turns_on_hook(const fs::path& file) {
  return std::ranges::any_of(split(read_or_empty(file), '\n'), [](const std::string& line) {
    return contains(after(before(line, "#"), "cudaenv"), " init ");
  });
}

/// The statements of a line, each as its words without their quotes.
std::vector<Strings> statements_of(std::string_view line) {
  std::vector<Strings> statements{{""}};
  char quote = 0;
  for (const char c : line) {
    std::string& word = statements.back().back();
    if (quote == 0 && c == '#' && word.empty()) break;
    if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && (c == ';' || c == '&' || c == '|')) {
      statements.push_back({""});
    } else if (quote == 0 && (c == ' ' || c == '\t')) {
      statements.back().emplace_back();
    } else {
      word += c;
    }
  }
  for (Strings& statement : statements) {
    std::erase(statement, "");
    if (!statement.empty() && is_one_of(statement[0], {"then", "else", "and", "do"}))
      statement.erase(statement.begin());
  }
  return statements;
}

using Assignments = std::vector<std::pair<std::string, std::string>>;

/// In the syntax of sh, fish or tcsh.
Assignments assignments_in(Strings statement) {
  const std::string verb = statement[0];
  const bool at_end = includes(statement, "-a") || includes(statement, "--append");
  std::erase_if(statement,
                [](const std::string& word) { return word.starts_with('-') && !contains(word, "/"); });
  if (verb == "fish_add_path") statement.insert(statement.begin() + 1, "PATH");
  if (is_one_of(verb, {"set", "setenv", "fish_add_path"}) && statement.size() > 2)
    return {{statement[1],
             (at_end ? '$' + statement[1] + ':' : "") + join({statement.begin() + 2, statement.end()}, ":")}};
  Assignments found;
  for (const std::string& word : statement) {
    if (is_one_of(word, {"export", "declare", "typeset"})) continue;
    const std::string name(trim(before(word, "="), "+"));
    if (!contains(word, "=") || !activation::is_variable_name(name))
      return verb == "export" ? found : Assignments();
    found.emplace_back(name, fmt::format("{}{}", contains(word, "+=") ? '$' + name : "", after(word, "=")));
  }
  return found;
}

bool is_name_byte(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

struct RcReader {
  Environment known;
  std::set<fs::path> seen;
  std::vector<RcLine> lines;

  void read(const fs::path& file) {
    if (seen.size() == most_files || !seen.insert(real_path(file)).second) return;
    int number = 0;
    for (const std::string& line : split(read_or_empty(file), '\n')) {
      ++number;
      if (line.size() > longest_value) continue;
      std::vector<Strings> statements = statements_of(trim(line));
      std::erase(statements, Strings());
      for (const Strings& statement : statements) {
        if (statement.size() == 2 && is_one_of(statement[0], {".", "source"})) {
          const fs::path sourced = filled_in(statement[1], "");
          if (sourced.is_absolute()) read(sourced);
        }
        const Assignments assignments = assignments_in(statement);
        for (const auto& [name, value] : assignments) {
          lines.push_back({file, number, std::string(trim(line)), name, filled_in(value, name),
                           line.find_first_of(" \t") == 0, value,
                           statements.size() == 1 && assignments.size() == 1 && !trim(line).ends_with('\\')});
          if (!known.has(name)) known.set(name, lines.back().value);
        }
      }
    }
  }

  std::string filled_in(const std::string& value, const std::string& own) const {
    const Strings pieces = split(replace_all(':' + value, ":~/", ":$HOME/"), '$');
    std::string filled = pieces[0].substr(1);
    for (std::size_t i = 1; i < pieces.size() && filled.size() < longest_value; ++i) {
      const bool braced = pieces[i].starts_with('{');
      const std::string piece = pieces[i].substr(braced ? 1 : 0);
      const std::string name(piece.begin(), std::ranges::find_if_not(piece, is_name_byte));
      filled += name != own && known.has(name) ? known.get(name) : '$' + name;
      filled += piece.substr(name.size() + (braced && piece[name.size()] == '}' ? 1 : 0));
    }
    return filled;
  }
};

}  // namespace

void gather_rc_lines(Facts& facts, const fs::path& home) {
  RcReader reader{facts.environment};
  reader.known.set("HOME", home.string());
  const Paths own = user_files(facts.environment, home);
  Paths files =
      files_in({"/etc"}, "environment profile profile.d/*.sh bash.bashrc bashrc zsh/zshenv zsh/zshrc");
  append(files, own);
  append(files, files_in(facts.environment.folders("CONDA_PREFIX"), "etc/conda/activate.d/*.sh"));
  for (const fs::path& file : files) reader.read(file);
  facts.rc_lines = std::move(reader.lines);
  facts.has_hook = !sudo_caller(facts.environment) && std::ranges::any_of(own, turns_on_hook);
}

}  // namespace cudaenv::doctor
