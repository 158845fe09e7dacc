#pragma once

#include "probe/report.hpp"

namespace cudaenv::probe {

/// Whether CUDA runs, there is no GPU here, or a GPU is here and cannot be used. `release` may be empty.
DriverReport judge_driver(const DriverFacts& driver, const Version& release);

}  // namespace cudaenv::probe
