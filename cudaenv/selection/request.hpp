#pragma once

#include <map>
#include <string>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaenv::selection {

/// What someone asked for: a toolkit, and perhaps add-ons.
struct Request {
  enum class Type { version, name, latest, automatic, system };

  Type type = Type::system;
  Version version;
  std::string name;
  /// By component: a version, a registered name, `none`, or empty for any.
  std::map<std::string, std::string> addons;

  /// The toolkit's word, then one for each add-on.
  Strings words() const;
  std::string text() const { return join(words(), " "); }
};

/// Reads `12.4 cudnn=8.9`, `CUDA 12.4`, `'cu124'` and the like. Throws bad input.
Request parse_request(std::string_view text);
/// Whether a word is an add-on's component, with or without `=`.
bool is_addon_word(std::string_view word);

}  // namespace cudaenv::selection
