#pragma once

#include "build/targets.hpp"
#include "python/frameworks.hpp"

namespace cudaenv::build {

/// What the installed torch asks of an extension, read from its cpp_extension.py.
struct TorchRules {
  std::vector<compat::Architecture> architectures;  ///< All that TORCH_CUDA_ARCH_LIST may name.
  int cxx_standard = 0;

  static TorchRules of(const std::optional<python::Framework>& framework);
  static TorchRules in(std::string_view source);

  /// A TORCH_CUDA_ARCH_LIST that torch and nvcc both accept. The launcher makes up for what it cannot say.
  std::string list_for(const Targets& targets, const Version& release) const;
};

}  // namespace cudaenv::build
