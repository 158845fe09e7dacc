#pragma once

#include "cli/command.hpp"

namespace cudaenv::cli {

/// `list --remote`: each release, what every source has of it, and whether the driver can run it.
int list_remote(Context& context, const Arguments& arguments);

}  // namespace cudaenv::cli
