#pragma once

// What nvcc compiles for, and NVIDIA's rules for which GPUs can run it.

#include "compat/gpus.hpp"

namespace cudaenv::compat {

struct Architecture {
  int capability = 0;
  char variant = 0;  ///< `a` is for that GPU alone, and `f` for it and the later ones of its family.

  bool is_special() const { return variant != 0; }
  /// `90a`
  std::string string() const {
    return std::to_string(capability) + std::string(is_special() ? 1 : 0, variant);
  }
  auto operator<=>(const Architecture&) const = default;
};

/// From `sm_90a`, `compute_86` or `lto_80`.
std::optional<Architecture> architecture_named(std::string_view name);

/// Whether a cubin, compiled by that release, runs on a GPU.
bool cubin_runs(const Architecture& built, int capability, const Version& release);
/// Whether a driver that understands the PTX can compile it for a GPU.
bool ptx_runs(const Architecture& built, int capability);
/// Whether the release's nvcc takes it. A release that the table lacks takes all that was not dropped.
bool compiles_for(const Version& release, const Architecture& architecture);
/// The release that writes this version of PTX; empty when unknown. Of two that share one, the earlier.
Version release_of_ptx(const Version& isa);

}  // namespace cudaenv::compat
