#pragma once

#include "activation/activation.hpp"
#include "python/torch_limits.hpp"
#include "toolkit/host_compilers.hpp"

namespace cudaenv::activation {

using python::TorchLimits;
using toolkit::HostCompiler;
using toolkit::Install;

/// A host compiler that the user named.
struct NamedCompiler {
  std::string variable;
  HostCompiler compiler;
};
std::vector<NamedCompiler> named_compilers(const Environment& environment);
/// Those of CC, CXX and the like whose compiler is not on this machine.
Strings variables_naming_no_compiler(const Environment& environment);
/// What is left of such a variable without its compiler: nothing, or nvcc's other flags.
std::string without_compiler(const Environment& environment, const std::string& variable);

/// The compiler that a plain `nvcc` of this toolkit would run.
std::optional<HostCompiler> compiler_of_nvcc(const Install& toolkit, const Environment& environment);

/// When the default compiler is too new for the toolkit or for torch, passes a fitting one on to nvcc,
/// CMake and torch. A variable that the user has set is never changed.
void choose_host_compiler(Activation& activation, const Install& toolkit, const Environment& environment,
                          const Places& places, const TorchLimits& torch);

}  // namespace cudaenv::activation
