#include "base/environment.hpp"

#include <unistd.h>

namespace cudaenv::inline base {
namespace {

constexpr const char* usual_path = "/usr/local/bin:/usr/bin:/bin";

}  // namespace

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
  if (contains(name, "/")) return name.starts_with('/') ? find_typed_program(name) : fs::path();
  for (const std::string& folder : split(find("PATH").value_or(usual_path), ':')) {
    if (folder.starts_with('/') && is_program(fs::path(folder) / name))
      return absolute_path(fs::path(folder) / name);
  }
  return {};
}

fs::path Environment::find_typed_program(const std::string& name) const {
  if (contains(name, "/")) return is_program(name) ? absolute_path(name) : fs::path();
  for (const std::string& folder : split(find("PATH").value_or(usual_path), ':')) {
    const fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (is_program(candidate)) return absolute_path(candidate);
  }
  return {};
}

Environment Environment::without_relative_entries() const {
  Environment safe = *this;
  // gcc takes commands from a `specs` file on LIBRARY_PATH, and a compiler's wrapper may be a script.
  for (const std::string name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "COMPILER_PATH",
                                 "GCC_EXEC_PREFIX", "PYTHONPATH", "PERL5LIB"}) {
    if (!has(name)) continue;
    // The loader splits its list at semicolons too.
    Strings entries = split(name == "LD_LIBRARY_PATH" ? replace_all(get(name), ";", ":") : get(name), ':');
    std::erase_if(entries, [](const std::string& entry) { return !entry.starts_with('/'); });
    if (!entries.empty()) {
      safe.set(name, join(entries, ":"));
    } else if (name == "PATH") {
      safe.set(name, "/nonexistent");  // Empty means the working folder, and so does unset in some shells.
    } else {
      safe.unset(name);
    }
  }
  return safe;
}

Strings Environment::assignments() const {
  Strings lines;
  lines.reserve(variables_.size());
  for (const auto& [name, value] : variables_) lines.push_back(fmt::format("{}={}", name, value));
  return lines;
}

}  // namespace cudaenv::inline base
