#pragma once

#include "build/home.hpp"
#include "build/outputs.hpp"
#include "gpucode/gpu_code.hpp"

namespace cudaenv::build {

struct ProvedFile {
  Output output;
  gpucode::GpuCode code;
  std::optional<bool> loads;  ///< Nothing for what is not loaded, such as an object.
  bool is_sound = true;
};

struct Proof {
  std::vector<ProvedFile> files;
  Findings findings;
  Strings remarks;
};

/// Reads the GPU code of what was built, and loads it. `scripts` holds the Python files of this folder.
Proof prove(const Plan& plan, const Outputs& outputs, const Journal& journal, const Home& home,
            const fs::path& scripts);

}  // namespace cudaenv::build
