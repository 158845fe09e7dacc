#pragma once

#include "base/files.hpp"
#include "compat/architectures.hpp"

namespace cudaenv::build {

using compat::Architecture;

/// What is done to each compiler call. It is stored beside the launchers, so that a later `make` which
/// goes through the recorded paths gets the same.
struct CompilePlan {
  Version release;
  std::vector<Architecture> targets;  ///< Empty to leave the project's own lists alone.
  bool targets_are_guessed = false;
  int cxx_standard = 0;    ///< The lowest that torch's headers take, or 0.
  fs::path toolkit;        ///< What stands in for /usr/local/cuda.
  fs::path extra_headers;  ///< For what the toolkit lacks and Python's wheels have; or empty.

  std::string text() const;
  static CompilePlan from(std::string_view text);
};

/// A compiler's arguments, and a sentence for each thing that was done to them.
struct Call {
  Strings arguments;
  Strings changes;
};

/// With each /usr/local/cuda or /usr/local/cuda-X.Y in it replaced.
std::string with_toolkit(std::string_view text, const fs::path& toolkit);

}  // namespace cudaenv::build
