#pragma once

#include <string>
#include <vector>

#include "base/version.hpp"
#include "python/interpreter.hpp"

namespace cudaenv::python {

struct Framework {
  std::string name;  ///< The import name: torch, paddle, tensorflow, jax, cupy or onnxruntime.
  std::string version;
  fs::path folder;
  Version cuda;   ///< X.Y, or the major alone where any minor will do. Empty for a build without CUDA.
  Version cudnn;  ///< As far as the files say.

  /// `torch 2.8.0 (CUDA 12.8)`
  std::string describe() const;
};

/// The frameworks that this Python would import, read from their files.
std::vector<Framework> frameworks_of(const Python& python);

}  // namespace cudaenv::python
