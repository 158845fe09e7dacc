#pragma once

#include <functional>

#include "base/files.hpp"

namespace cudaenv::downloader {

/// Unpacks a tar, a zip or a .deb's data into a new folder. It throws on a member that is not a file, a
/// folder or a link, on a name or link that leads outside, and past 256 MiB plus 20 times the archive's
/// size. `advanced` is told how much of the archive has been read, and may throw to stop.
void unpack(const fs::path& archive_file, const fs::path& folder,
            const std::function<void(long long bytes)>& advanced);

}  // namespace cudaenv::downloader
