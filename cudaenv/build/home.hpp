#pragma once

#include "build/plan.hpp"

namespace cudaenv::build {

/// A view that is a build's CUDA_HOME: the selection's, with launchers in place of nvcc and the host's
/// compilers. Its name tells the toolkit, framework and targets, so whatever recorded another one rebuilds.
struct Home {
  fs::path folder;

  static Home make(const Plan& plan);

  /// For the caches that must be kept apart in the same way.
  std::string key() const { return name_of(folder); }
  fs::path cmake_script() const { return folder / "cures/selected_nvcc.cmake"; }
  /// Every library under its unversioned name, for the linker alone.
  fs::path link_folder() const { return folder / "for-linking"; }
  /// The `include` and `lib` that the framework's wheels add to a toolkit without the math libraries.
  fs::path borrowed_folder() const { return folder / borrowed_name; }

  static constexpr const char* borrowed_name = "from-wheels";
};

}  // namespace cudaenv::build
