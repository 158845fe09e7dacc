#pragma once

#include <optional>

#include "base/environment.hpp"

namespace cudaenv::cluster {

/// This process's rank in an MPI, Slurm or torchrun job.
std::optional<long long> task_rank(const Environment& environment);

}  // namespace cudaenv::cluster
