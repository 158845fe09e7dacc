#pragma once

#include "cli/context.hpp"

namespace cudaenv {

/// Stores installs for the user, or under `--site` for everyone.
std::vector<Merged> register_installs(Context& context, const Arguments& arguments,
                                      const std::vector<Install>& found);

}  // namespace cudaenv
