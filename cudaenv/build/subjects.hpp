#pragma once

// The files that an operand of `inspect` stands for.

#include "python/interpreter.hpp"

namespace cudaenv::build {

struct Subject {
  fs::path file;
  std::string path;       ///< The real one, or `WHEEL/MEMBER`.
  bool is_named = false;  ///< It was given by itself, not found in something else.
};

/// A file, folder or wheel that is there; else an installed package; else a program or library by its name.
/// Wheels are unpacked into `scratch`. Throws bad input.
std::vector<Subject> subjects_named(const std::string& name, const std::optional<python::Python>& python,
                                    const Environment& environment, const fs::path& scratch);

}  // namespace cudaenv::build
