#pragma once

#include "doctor/architectures.hpp"
#include "doctor/loading.hpp"
#include "python/wheel_libraries.hpp"

namespace cudaenv {

/// A framework, and what a Python process that uses it would load.
struct Import {
  Framework framework;
  std::vector<Load> loads;  ///< With those of the extensions built on it.
  std::vector<Unresolved> unresolved;
  Architectures architectures;  ///< Read only when there is a GPU to compare with.
  WheelLibraries wheels;
  Paths installed_extensions;  ///< Other packages' modules that link to torch.
  Paths cached_extensions;     ///< What torch compiled on demand.

  const Load* find(const std::string& name) const;
};

/// One `*.dist-info` folder.
struct Distribution {
  std::string name;  ///< In lower case, with dashes.
  std::string version;
  fs::path folder;
};

std::vector<Import> gather_imports(const Python& python, const Environment& environment, bool has_gpu);
std::vector<Distribution> distributions_of(const Python& python);

}  // namespace cudaenv
