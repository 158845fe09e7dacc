#pragma once

#include "probe/options.hpp"
#include "probe/report.hpp"

namespace cudaenv::probe {

/// Judges the first nvcc on PATH by its `--version`, and the variables through which builds find theirs.
ComponentReport judge_compiler(const VerifyOptions& options, const toolkit::Contents& selected,
                               const Outcome& outcome);

/// The real compiler behind an `nvcc`, asking it when it is a wrapper of any kind.
fs::path compiler_behind(const fs::path& nvcc, const VerifyOptions& options);

}  // namespace cudaenv::probe
