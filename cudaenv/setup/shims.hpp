#pragma once

// A folder of links to one launcher, which calls `cudaenv launch` with the name that it was run by.

#include "base/files.hpp"

namespace cudaenv::setup {

void write_shims(const fs::path& folder);
void remove_shims(const fs::path& folder);
bool is_shim(const fs::path& program);

}  // namespace cudaenv::setup
