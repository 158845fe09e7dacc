#pragma once

// The `downloads` folder. Users put their own files there, or make it a link, so each of cudaenv's files
// has a name by which it can be told.

#include "base/environment.hpp"
#include "install/source.hpp"

namespace cudaenv::install {

/// `SHA-NAME`, by the start of its hash. An unfinished one also ends in `.part`.
fs::path archive_file(const fs::path& state, const Package& package);
/// `NAME-VERSION-PROCESSOR`, which holds the wheel of that name and version.
fs::path wheel_folder(const fs::path& state, const Package& package);

/// The files and folders that have such names. It reads none of them.
Paths downloads_by_name(const fs::path& state);
/// Those of them that hold what their names say, and nothing else.
Paths own_downloads(const fs::path& state, const Environment& environment);

}  // namespace cudaenv::install
