#pragma once

#include "probe/options.hpp"
#include "probe/report.hpp"

namespace cudaenv::probe {

/// `nvcc --version` for the first nvcc on PATH; nothing when there is none.
std::optional<Job> compiler_job(const VerifyOptions& options);
/// Judges that nvcc, and the variables through which builds find theirs.
ComponentReport judge_compiler(const VerifyOptions& options, const toolkit::Contents& selected,
                               const Outcome& outcome);

/// The real compiler behind an `nvcc`, asking it when it is a wrapper of any kind.
fs::path compiler_behind(const fs::path& nvcc, const VerifyOptions& options);

}  // namespace cudaenv::probe
