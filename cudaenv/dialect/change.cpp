#include "dialect/change.hpp"

namespace cudaenv::dialect {

char list_separator(std::string_view variable) { return variable.ends_with("FLAGS") ? ' ' : ':'; }

Change difference(const Environment& from, const Environment& to) {
  Change change;
  for (const auto& [name, value] : from.variables()) {
    if (!to.has(name)) change[name] = std::nullopt;
  }
  for (const auto& [name, value] : to.variables()) {
    if (!from.has(name) || from.get(name) != value) change[name] = value;
  }
  return change;
}

}  // namespace cudaenv::dialect
