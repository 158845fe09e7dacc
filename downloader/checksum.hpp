#pragma once

#include "base/files.hpp"

namespace cudaenv::downloader {

/// In lower-case hexadecimal.
std::string sha256_of(const fs::path& file);

}  // namespace cudaenv::downloader
