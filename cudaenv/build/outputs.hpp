#pragma once

// Finding what a command built.

#include "build/journal.hpp"
#include "build/plan.hpp"

namespace cudaenv::build {

/// The libraries, programs, objects and wheels in a project that are not older than `since`.
Paths built_files_in(const fs::path& folder, std::int64_t since);

/// The installed distributions, each with the time at which it was.
using Distributions = std::map<fs::path, std::int64_t>;
Distributions installed_distributions(const std::optional<python::Python>& python);

/// Where the sources of an editable install are; else empty.
fs::path editable_folder(const fs::path& distribution);

struct Output {
  fs::path file;
  std::string distribution;  ///< The one that installed it, if any.
  fs::path wheel;            ///< The one that it was unpacked from, if any.
};

struct Outputs {
  std::vector<Output> files;
  Strings distributions;          ///< Those that were installed.
  bool are_old = false;           ///< Nothing was built, so these are what an earlier build left.
  bool has_cuda_sources = false;  ///< A distribution came with `.cu` files, to compile at first use.
  bool only_configured = false;   ///< CMake set a folder up, and built nothing in it.
  fs::path jit_cache;             ///< Where torch keeps what it compiles at first use, under `build` alone.
};

struct Traces {
  Distributions before;
  std::int64_t started = 0;
  Paths folders;  ///< In which the build works.
  Journal journal;
  fs::path scratch;  ///< For unpacking wheels.
};

Outputs find_outputs(const Plan& plan, const Traces& traces);

}  // namespace cudaenv::build
