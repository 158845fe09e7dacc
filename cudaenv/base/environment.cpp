#include "base/environment.hpp"

#include <unistd.h>

namespace cudaenv {

Environment Environment::of_this_process() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (contains(*entry, "=")) environment.variables_.emplace(before(*entry, "="), after(*entry, "="));
  }
  return environment;
}

std::optional<std::string> Environment::find(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

const std::string& Environment::get(std::string_view name) const {
  static const std::string unset;
  const auto found = variables_.find(name);
  return found == variables_.end() ? unset : found->second;
}

void Environment::set(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    variables_[name] = *value;
  } else {
    unset(name);
  }
}

Paths Environment::folders(std::string_view name) const {
  Paths found;
  for (const std::string& entry : split(get(name), ':')) {
    if (entry.starts_with('/')) found.push_back(absolute_path(entry));
  }
  return found;
}

fs::path Environment::find_program(const std::string& name) const {
  if (contains(name, "/")) return is_program(name) ? absolute_path(name) : fs::path();
  for (const std::string& folder : split(find("PATH").value_or("/usr/local/bin:/usr/bin:/bin"), ':')) {
    const fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (is_program(candidate)) return absolute_path(candidate);
  }
  return {};
}

Strings Environment::assignments() const {
  Strings lines;
  lines.reserve(variables_.size());
  for (const auto& [name, value] : variables_) lines.push_back(cat(name, '=', value));
  return lines;
}

}  // namespace cudaenv
