#pragma once

#include "activation/switch_plan.hpp"

namespace cudaenv::setup {

struct Kernel {
  std::string name;
  std::string title;
  fs::path file;
};

/// Registers a Jupyter kernel that starts `options.python` through `cudaenv exec`. With no request, it
/// follows each notebook's pin. An empty name is made up.
Kernel write_kernel(std::string name, const activation::SwitchOptions& options,
                    const Environment& environment, const Places& places);

}  // namespace cudaenv::setup
