#pragma once

// The GPU code in a built file, and whether a GPU can run it.

#include <map>
#include <set>

#include "compat/architectures.hpp"

namespace cudaenv::gpucode {

using compat::Architecture;

/// The forms in which nvcc stored the code of one source file. The driver picks one of them.
struct Container {
  std::set<Architecture> cubins;
  std::set<Architecture> ptx;

  bool empty() const { return cubins.empty() && ptx.empty(); }
  /// Whether it was written for particular GPUs alone, as a kernel for `sm_90a` is.
  bool is_special() const;
  /// `sm_80 sm_86 compute_86`
  std::string string() const;
  auto operator<=>(const Container&) const = default;
};

struct GpuCode {
  Container all;
  /// How many containers have each list. Those with no function, which a link step adds, are left out.
  std::map<Container, std::size_t> lists;
  Version cuda;  ///< The release that built it; empty when nothing says.

  bool empty() const { return all.empty(); }
};

/// From the worst up.
enum class Fit { none, ptx, cubin };

struct Verdict {
  Fit fit = Fit::none;
  std::size_t lacking = 0;  ///< The containers that have nothing for the GPU, of `total`.
  std::size_t total = 0;
};

/// Every container must serve the GPU, except the special ones beside others. A library with five different
/// lists or more chooses its kernels by GPU, so there only the broadest list counts.
Verdict judge(const GpuCode& code, int capability);

}  // namespace cudaenv::gpucode
