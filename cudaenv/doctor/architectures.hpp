#pragma once

#include <set>

#include "python/frameworks.hpp"

namespace cudaenv::doctor {

/// The compute capabilities that a build holds code for, as major * 10 + minor.
struct Architectures {
  std::set<int> machine_code;
  std::set<int> ptx;

  bool empty() const { return machine_code.empty() && ptx.empty(); }
  /// `release` is the CUDA that built it. PTX runs on anything later.
  bool run_on(int capability, const Version& release) const;
  /// `sm_80 sm_90 compute_90`
  std::string describe() const;
};

/// From the first containers in an ELF file's `.nv_fatbin`. Any bytes are safe.
Architectures architectures_in(std::string_view fatbin);
/// Empty where the files do not say, or where the framework compiles at run time.
Architectures architectures_of(const python::Framework& framework);

}  // namespace cudaenv::doctor
