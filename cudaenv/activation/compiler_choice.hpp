#pragma once

#include "activation/activation.hpp"
#include "python/torch_limits.hpp"
#include "toolkit/host_compilers.hpp"

namespace cudaenv::activation {

/// A host compiler that the user named.
struct NamedCompiler {
  std::string variable;
  toolkit::HostCompiler compiler;
};
std::vector<NamedCompiler> named_compilers(const Environment& environment);

/// The compiler that a plain `nvcc` of this toolkit would run.
std::optional<toolkit::HostCompiler> compiler_of_nvcc(const toolkit::Install& toolkit,
                                                      const Environment& environment);

/// When the default compiler is too new for the toolkit or for torch, passes a fitting one on to nvcc,
/// CMake and torch. A variable that the user has set is never changed.
void choose_host_compiler(Activation& activation, const toolkit::Install& toolkit,
                          const Environment& environment, const Places& places,
                          const python::TorchLimits& torch);

}  // namespace cudaenv::activation
