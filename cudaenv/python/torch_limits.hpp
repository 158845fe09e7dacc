#pragma once

#include "python/interpreter.hpp"
#include "toolkit/host_compilers.hpp"

namespace cudaenv::python {

using toolkit::HostCompiler;

/// What the installed torch accepts as `$CXX`, or `c++`, when it builds an extension with one CUDA release.
/// It checks that whatever nvcc is told to use, and may be stricter than nvcc.
struct TorchLimits {
  int max_gcc = 0;  ///< Each is 0 where there is no torch, or it checks nothing.
  int max_clang = 0;

  /// Read from its cpp_extension.py, since they differ from one torch to the next.
  static TorchLimits of(const std::optional<Python>& python, const Version& release);

  bool exist() const { return max_gcc != 0 || max_clang != 0; }
  int limit_for(const HostCompiler& compiler) const { return compiler.is_clang ? max_clang : max_gcc; }
  bool refuse(const HostCompiler& compiler) const {
    return limit_for(compiler) != 0 && compiler.version > limit_for(compiler);
  }
  /// Why they refuse it.
  std::string refusal(const HostCompiler& compiler, const Version& release) const;
};

/// The compiler that torch checks.
std::optional<HostCompiler> compiler_of_torch(const Environment& environment);

}  // namespace cudaenv::python
