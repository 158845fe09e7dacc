#include "doctor/rc_lines.hpp"

#include "activation/record.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t most_files = 256;
constexpr std::size_t longest_value = 8192;

Paths user_files(const Environment& environment, const fs::path& home) {
  Paths files;
  for (const char* pattern :
       {".profile", ".bash_profile", ".bash_login", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".cshrc",
        ".tcshrc", ".config/fish/conf.d/*.fish", ".config/fish/config.fish"})
    append(files, expand(home, pattern));
  for (const fs::path& folder : environment.folders("ZDOTDIR")) append(files, expand(folder, ".zsh[er]*"));
  for (const fs::path& folder : environment.folders("XDG_CONFIG_HOME"))
    append(files, expand(folder, "fish/config.fish"));
  return files;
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
    return {{statement[1], fmt::format("{}{}", at_end ? '$' + statement[1] + ':' : "",
                                       join({statement.begin() + 2, statement.end()}, ":"))}};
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

class RcReader {
 public:
  RcReader(Environment environment, const fs::path& home) : known_(std::move(environment)) {
    known_.set("HOME", home.string());
  }

  void read(const fs::path& file) {
    if (includes(read_, real_path(file)) || read_.size() == most_files) return;
    read_.push_back(real_path(file));
    int number = 0;
    for (const std::string& line : split(read_or_empty(file), '\n')) {
      ++number;
      if (line.size() > longest_value) continue;
      for (const Strings& statement : statements_of(trim(line))) {
        if (statement.empty()) continue;
        if (statement.size() == 2 && is_one_of(statement[0], {".", "source"})) {
          const fs::path sourced = filled_in(statement[1], "");
          if (sourced.is_absolute()) read(sourced);
        }
        for (const auto& [name, value] : assignments_in(statement)) {
          lines.push_back({file, number, std::string(trim(line)), name, filled_in(value, name),
                           line.find_first_of(" \t") == 0});
          if (!known_.has(name)) known_.set(name, lines.back().value);
        }
      }
    }
  }

  std::vector<RcLine> lines;

 private:
  std::string filled_in(std::string_view value, const std::string& own) const {
    const std::string text = replace_all(fmt::format(":{}", value), ":~/", ":$HOME/").substr(1);
    std::string filled;
    for (std::size_t at = 0; at < text.size() && filled.size() < longest_value;) {
      if (text[at] != '$') {
        filled += text[at++];
        continue;
      }
      const bool braced = text[at + 1] == '{';
      const std::size_t start = at + (braced ? 2 : 1);
      std::size_t end = start;
      while (is_letter(text[end]) || is_digit(text[end]) || text[end] == '_') ++end;
      const std::string name = text.substr(start, end - start);
      filled += name != own && known_.has(name) ? known_.get(name) : '$' + name;
      at = end + (braced && text[end] == '}' ? 1 : 0);
    }
    return filled;
  }

  Environment known_;
  Paths read_;
};

}  // namespace

std::vector<RcLine> read_rc_lines(const Environment& environment, const fs::path& home) {
  Paths files;
  for (const char* pattern :
       {"environment", "profile", "profile.d/*.sh", "bash.bashrc", "bashrc", "zsh/zshenv", "zsh/zshrc"})
    append(files, expand("/etc", pattern));
  append(files, user_files(environment, home));
  for (const fs::path& prefix : environment.folders("CONDA_PREFIX"))
    append(files, expand(prefix, "etc/conda/activate.d/*.sh"));
  RcReader reader(environment, home);
  for (const fs::path& file : files) reader.read(file);
  return std::move(reader.lines);
}

bool rc_has_hook(const Environment& environment, const fs::path& home) {
  return std::ranges::any_of(user_files(environment, home), [](const fs::path& file) {
    return std::ranges::any_of(split(read_or_empty(file), '\n'), [](const std::string& line) {
      return contains(after(before(line, "#"), "cudaenv"), " init ");
    });
  });
}

}  // namespace cudaenv::doctor
