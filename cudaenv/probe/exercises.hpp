#pragma once

// The checks of `verify --full` that do real work. Each adds its rows to the report.

#include "probe/report.hpp"
#include "probe/trial.hpp"

namespace cudaenv {

/// Compiles, links and runs a program. Where a GPU answers, that program runs a kernel.
void exercise_compiler(Report& report, const Trial& trial, const Contents& selected);
/// Where a GPU answers: a cuDNN convolution and an NCCL all-reduce, with their numbers checked.
void exercise_gpu_libraries(Report& report, const Trial& trial);

}  // namespace cudaenv
