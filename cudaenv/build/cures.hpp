#pragma once

// Flags that let an old source compile with new headers. Pure.

#include "build/compile_plan.hpp"

namespace cudaenv::build {

/// A row of cures.toml.
struct Cure {
  Strings errors;
  Strings undefined;
  Strings flags;
  Strings drops;
  int standard = 0;
  int features = 0;
  std::string change;
};

/// The cures for the errors in a compiler's output.
std::vector<const Cure*> cures_for(std::string_view output);

/// Replaces each `-std=` that is older than `standard`. Returns whether there was one.
bool raise_standard(Strings& arguments, int standard);

/// The files that the cures' `{headers}` must hold, by their paths in it.
std::vector<std::pair<std::string, std::string_view>> cure_headers();

}  // namespace cudaenv::build
