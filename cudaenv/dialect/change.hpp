#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/environment.hpp"

namespace cudaenv::dialect {

/// What a switch wants, whatever the environment holds now.
struct Exports {
  std::map<std::string, std::string> values;
  std::map<std::string, Strings> prepends;  ///< Entries to go first on a list variable.

  bool empty() const { return values.empty() && prepends.empty(); }
  bool operator==(const Exports&) const = default;
};

/// A space for lists of flags, otherwise a colon.
char list_separator(std::string_view variable);

/// The new value of each variable that differs; nothing means unset.
using Change = std::map<std::string, std::optional<std::string>>;
Change difference(const Environment& from, const Environment& to);

}  // namespace cudaenv::dialect
