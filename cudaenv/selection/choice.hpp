#pragma once

#include "base/places.hpp"
#include "selection/request.hpp"

namespace cudaenv::selection {

inline constexpr const char* version_variable = "CUDAENV_VERSION";

/// In order of precedence.
enum class Origin { argument, shell, file, global, none };
std::string_view to_string(Origin origin);

/// A request, and where it came from.
struct Choice {
  Request request;
  Origin origin = Origin::none;
  fs::path file;  ///< The pin or the stored default.

  /// For messages: ` (from ~/project/.cuda-version)`; empty for an argument.
  std::string source(const Places& places) const;
};

/// The folder as the shell names it, so that the hook and the program walk up the same path.
fs::path shell_folder(const Environment& environment);
/// The request that holds without an argument. With none anywhere it is `system`.
Choice standing_choice(const Environment& environment, const Places& places);

}  // namespace cudaenv::selection
