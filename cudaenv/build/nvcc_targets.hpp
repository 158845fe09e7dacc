#pragma once

// The architecture flags of one nvcc call. Pure.

#include "build/compile_plan.hpp"

namespace cudaenv::build {

/// Another way to compile a source that failed with the usual one.
struct Retreat {
  int newest_features = 0;    ///< Compile it as for this capability, though into the targets' machine code.
  bool to_own_floor = false;  ///< Leave out the targets that are older than all which the project names.
};

/// Makes the call compile for the plan's targets. One for a special architecture alone stays as it is.
Call retarget(const Strings& arguments, const CompilePlan& plan, const Retreat& retreat = {});

/// What a release compiles for a GPU: its own architecture, or else the newest older one. Nothing when the
/// release has dropped it.
std::optional<Architecture> nearest_architecture(const Architecture& gpu, const Version& release);

}  // namespace cudaenv::build
