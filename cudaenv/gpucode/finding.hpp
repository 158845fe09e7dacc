#pragma once

// Finding the files that may hold GPU code.

#include <functional>

#include "base/files.hpp"

namespace cudaenv::gpucode {

/// The files under a folder, without entering links to folders, and whether that is all of them. It looks at
/// no more than `limit` entries, the nearest first, and enters only the folders that pass.
std::pair<Paths, bool> files_under(const fs::path& folder, std::size_t limit,
                                   const std::function<bool(const fs::path&)>& enters = {});

/// Of an installed distribution, from the RECORD in its `dist-info`.
Paths files_of_distribution(const fs::path& dist_info);

}  // namespace cudaenv::gpucode
