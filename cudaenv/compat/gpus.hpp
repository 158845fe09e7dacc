#pragma once

// GPUs as people name them, and what NVIDIA's releases no longer support.

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaenv::compat {

struct Gpu {
  std::string name;    ///< Empty when only the capability was given.
  int capability = 0;  ///< major * 10 + minor
  char variant = 0;    ///< The letter of `9.0a` or `10.0f`, which asks a build for that special target.

  /// `Tesla V100 (compute capability 7.0)`
  std::string describe() const;
};
using Gpus = std::vector<Gpu>;

/// `8.6` for 86.
inline std::string capability_text(int capability) {
  return fmt::format("{}.{}", capability / 10, capability % 10);
}

/// From `8.6`, `sm_86`, `9.0a+PTX` or `86-real`.
std::optional<Gpu> gpu_numbered(std::string_view word);
/// From a model's name, such as `a100` or `NVIDIA GeForce RTX 4090`.
std::optional<Gpu> gpu_named(std::string_view name);
enum class Market { consumer, workstation, data_centre };
Market market_of(const Gpu& gpu);
/// A list with commas of `8.6`, `86`, `sm_86`, `9.0a` and names. Throws bad input that names `origin`.
Gpus parse_gpus(std::string_view list, const std::string& origin);

/// Whether machine code for `sm_BUILT`, compiled by that release, runs on a GPU.
bool machine_code_runs(int built, int capability, const Version& release);

/// The first GPU that a CUDA release cannot compile for, or that a cuDNN has no code for; else null.
const Gpu* gpu_beyond_cuda(const Version& release, const Gpus& gpus);
const Gpu* gpu_beyond_cudnn(const Version& cudnn, const Gpus& gpus);
/// The release nearest to `from` that compiles for them all; empty when the table has none.
Version nearest_release_for(const Version& from, const Gpus& gpus);
/// `9.10` for a V100: the newest cuDNN with code for it, as a request names it.
Version last_cudnn_for(const Gpu& gpu);

/// Why that release or that cuDNN is not for these GPUs, and which is; empty when it is.
std::string cuda_misfit(const Version& release, const Gpus& gpus);
std::string cudnn_misfit(const Version& cudnn, const Gpus& gpus);

}  // namespace cudaenv::compat
