#pragma once

// The checks of `verify --full` that do real work. Each adds its rows to the report.

#include "probe/options.hpp"
#include "probe/report.hpp"

namespace cudaenv::probe {

/// Compiles, links and runs a program. Where a GPU answers, that program runs a kernel.
void exercise_compiler(Report& report, const VerifyOptions& options, const toolkit::Contents& selected);
/// Where a GPU answers: a cuDNN convolution and an NCCL all-reduce, with their numbers checked.
void exercise_gpu_libraries(Report& report, const VerifyOptions& options);

}  // namespace cudaenv::probe
