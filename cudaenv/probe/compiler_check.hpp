#pragma once

#include "probe/report.hpp"
#include "probe/trial.hpp"

namespace cudaenv {

/// `nvcc --version` for the first nvcc on PATH; nothing when there is none.
std::optional<Job> compiler_job(const Trial& trial);
/// Judges that nvcc, and the variables through which builds find theirs.
ComponentReport judge_compiler(const Trial& trial, const Contents& selected, const Outcome& outcome);

/// The real compiler behind an `nvcc`, asking it when it is a wrapper of any kind.
fs::path compiler_behind(const fs::path& nvcc, const Trial& trial);

}  // namespace cudaenv
