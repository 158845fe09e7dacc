#pragma once

// A switch as a file for another program to read.

#include "dialect/change.hpp"

namespace cudaenv::dialect {

/// The first comment of every modulefile that cudaenv writes, and so may replace.
inline constexpr std::string_view modulefile_mark = "Written by cudaenv.";

/// All of these modulefiles exclude one another, and any other module named `cuda`.
std::string render_lmod(const Exports& exports, const std::string& description);
std::string render_tcl(const Exports& exports, const std::string& description);

// These two are NAME=value lines. Neither can unset a variable, so one to be unset is left empty.
/// Readers of dotenv files disagree on escapes, so a value that would need one is refused.
std::string render_dotenv(const Change& change);
/// For the file that `$GITHUB_ENV` names.
std::string render_github(const Change& change);

}  // namespace cudaenv::dialect
