#pragma once

// What the launchers and the Python hook tell the `build` that they run under.

#include "base/environment.hpp"

namespace cudaenv::build {

/// Names the running build's temporary folder.
inline constexpr const char* build_variable = "CUDAENV_BUILD";

struct Journal {
  Strings changes;  ///< Sentences, each once.
  Paths outputs;    ///< What compilers wrote, other than the host's objects.
  bool ran_nvcc = false;
};

/// Adds to the journal in a build's folder. Safe from many processes at once.
void add_to_journal(const fs::path& folder, const Journal& entry);
Journal read_journal(const fs::path& folder);

}  // namespace cudaenv::build
