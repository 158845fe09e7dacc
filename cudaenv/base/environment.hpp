#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cudaenv::inline base {

/// A set of environment variables, as a value. Unset and empty are different states.
class Environment {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  Environment() = default;
  Environment(std::initializer_list<Variables::value_type> variables) : variables_(variables) {}
  static Environment of_this_process();

  std::optional<std::string> find(std::string_view name) const;
  /// The value, or empty text when unset.
  const std::string& get(std::string_view name) const;
  bool has(std::string_view name) const { return variables_.contains(name); }
  /// Sets the variable, or unsets it when given nothing.
  void set(const std::string& name, const std::optional<std::string>& value);
  void unset(const std::string& name) { variables_.erase(name); }

  /// The absolute folders of a colon-separated variable. Relative ones could point into a repository.
  Paths folders(std::string_view name) const;
  /// The program of this name or absolute path, or an empty path. It is never one that the working folder
  /// decides, since that may be someone else's repository.
  fs::path find_program(const std::string& name) const;
  /// The file that a shell would run for a word that the user typed, or an empty path.
  fs::path find_typed_program(const std::string& name) const;
  /// Without the empty and relative entries of the lists through which programs find code to run.
  Environment without_relative_entries() const;

  const Variables& variables() const { return variables_; }
  /// `NAME=value` for each variable.
  Strings assignments() const;
  bool operator==(const Environment&) const = default;

 private:
  Variables variables_;
};

}  // namespace cudaenv::inline base
