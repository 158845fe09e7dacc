#pragma once

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {

/// Why the driver's own libcuda gives no GPU, if it does not.
void report_unusable_driver(const Facts& facts, bool is_out_of_step, Reporter& report);

}  // namespace cudaenv::doctor
