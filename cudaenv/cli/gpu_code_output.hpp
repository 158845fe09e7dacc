#pragma once

// What `inspect` and `build` share.

#include "cli/console.hpp"
#include "gpucode/gpu_code.hpp"

namespace cudaenv::cli {

/// One of the `files`. `runs` is nothing with no target GPU.
Json json_of(const std::string& path, const gpucode::GpuCode& code, std::optional<bool> runs);

}  // namespace cudaenv::cli
