#pragma once

#include "probe/report.hpp"
#include "probe/trial.hpp"

namespace cudaenv {

/// Asks libcuda for its version, and in a full trial for the GPUs too.
Job driver_job(const Trial& trial);
DriverReport judge_driver(const Trial& trial, const Outcome& outcome);

}  // namespace cudaenv
