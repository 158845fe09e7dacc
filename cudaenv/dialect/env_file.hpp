#pragma once

// Files of NAME=value lines. Neither can unset a variable, so one to be unset is left empty.

#include "dialect/change.hpp"

namespace cudaenv::dialect {

/// Readers of dotenv files disagree on escapes, so a value that would need one is refused.
std::string render_dotenv(const Change& change);
/// For the file that `$GITHUB_ENV` names.
std::string render_github(const Change& change);

}  // namespace cudaenv::dialect
