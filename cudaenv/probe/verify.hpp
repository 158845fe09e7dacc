#pragma once

#include "probe/options.hpp"
#include "probe/report.hpp"

namespace cudaenv::probe {

/// Probes the environment: each library in its own child, all side by side. Nothing is cached.
Report verify(VerifyOptions options);

/// The toolkit of the first nvcc on PATH, to judge against when nothing is selected. It has no name.
std::optional<toolkit::Install> toolkit_on_path(const VerifyOptions& options);

}  // namespace cudaenv::probe
