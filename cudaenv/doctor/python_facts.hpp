#pragma once

#include "doctor/architectures.hpp"
#include "doctor/loading.hpp"
#include "python/wheel_libraries.hpp"

namespace cudaenv::doctor {

/// A framework, and what a Python process that uses it would load.
struct Import {
  python::Framework framework;
  std::vector<loader::Load> loads;  ///< With those of the extensions built on it.
  std::vector<loader::Unresolved> unresolved;
  Architectures architectures;  ///< Read only when there is a GPU to compare with.
  python::WheelLibraries wheels;
  Paths installed_extensions;  ///< Other packages' modules that link to torch.
  Paths cached_extensions;     ///< What torch compiled on demand.

  const loader::Load* find(const std::string& name) const;
};

/// One `*.dist-info` folder.
struct Distribution {
  std::string name;  ///< In lower case, with dashes.
  std::string version;
  fs::path folder;
};

std::vector<Import> gather_imports(const python::Python& python, const Environment& environment,
                                   bool has_gpu);
std::vector<Distribution> distributions_of(const python::Python& python);

}  // namespace cudaenv::doctor
