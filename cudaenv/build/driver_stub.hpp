#pragma once

#include "base/environment.hpp"

namespace cudaenv::build {

/// Makes a libcuda to link against, for a toolkit without NVIDIA's stub, from the names in its cuda.h.
/// If the compiler fails there is no file, and a link with -lcuda says so.
void make_driver_stub(const fs::path& file, const fs::path& header, const fs::path& compiler,
                      const Environment& environment);

}  // namespace cudaenv::build
