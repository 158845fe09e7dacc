#pragma once

#include "dialect/change.hpp"

namespace cudaenv::dialect {

/// The first comment of every modulefile that cudaenv writes, and so may replace.
inline constexpr std::string_view modulefile_mark = "Written by cudaenv.";

/// All of these modulefiles exclude one another, and any other module named `cuda`.
std::string render_lmod(const Exports& exports, const std::string& description);
std::string render_tcl(const Exports& exports, const std::string& description);

}  // namespace cudaenv::dialect
