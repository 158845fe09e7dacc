#pragma once

// What would make a build fail later, found before it starts.

#include "build/plan.hpp"

namespace cudaenv::build {

/// Those that need no toolkit, so that nothing is installed for a build that cannot work.
Findings check_sources(const Plan& plan, const Environment& environment);
/// Whether `cudaenv install gcc` is what the plan's toolkit needs.
bool wants_other_compiler(const Plan& plan);
Findings check_toolchain(const Plan& plan);

}  // namespace cudaenv::build
