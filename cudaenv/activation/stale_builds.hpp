#pragma once

#include <optional>
#include <vector>

#include "python/interpreter.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::activation {

/// A build cache that will go on using another toolkit, whatever is selected.
struct StaleBuild {
  fs::path file;
  fs::path compiler;  ///< Or `no nvcc`, where CMake found none.
  Strings remedy;     ///< The command that clears it.
};

/// Looks at the CMake caches in and just under `project`, and at torch's extension cache.
std::vector<StaleBuild> stale_builds(const toolkit::Install& toolkit, const fs::path& project,
                                     const Environment& environment,
                                     const std::optional<python::Python>& python);
/// The CMake caches in the same places whose run sought CUDA and failed, so that no build depends on them.
std::vector<StaleBuild> failed_cmake_runs(const fs::path& project);
/// Those that make the project's CMake build seek CUDA anew, and keep its other options. Empty unless just
/// one build has that toolkit's nvcc, since the others may work.
std::vector<Strings> commands_to_reconfigure(const fs::path& project, const toolkit::Install& toolkit);

}  // namespace cudaenv::activation
