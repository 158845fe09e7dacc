#pragma once

// The record of a link's switches, which `link --undo` takes back one by one.

#include "link/moves.hpp"

namespace cudaenv::link {

/// Oldest first.
using LinkHistory = std::vector<LinkMove>;

LinkHistory load_history(const fs::path& file);
/// An empty history has no file. Past a hundred switches, two early ones are merged into one.
void save_history(const fs::path& file, LinkHistory history);

}  // namespace cudaenv::link
