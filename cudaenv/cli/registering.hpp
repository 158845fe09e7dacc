#pragma once

#include "cli/context.hpp"

namespace cudaenv::cli {

/// Stores installs for the user, or under `--site` for everyone.
std::vector<registry::Merged> register_installs(Context& context, const Arguments& arguments,
                                                const std::vector<toolkit::Install>& found);

}  // namespace cudaenv::cli
