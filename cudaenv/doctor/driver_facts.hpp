#pragma once

#include "compat/limits.hpp"
#include "loader/search.hpp"
#include "probe/trial.hpp"

namespace cudaenv {

struct Gpu {
  std::string name;
  int capability = 0;  ///< major * 10 + minor
};

/// What the kernel, the loader, libcuda and NVML each say of the driver.
struct DriverFacts {
  std::string kernel_version;
  std::vector<LibraryHit> copies;  ///< Of libcuda.so.1, the winner first.
  fs::path unversioned;            ///< Where libcuda.so is found.
  Version supported;               ///< The newest CUDA that libcuda supports.
  int status = 0;                  ///< Of the first call to libcuda that failed.
  std::string failure;             ///< Why libcuda did not load, or how its probe died.
  int nvml_status = 0;
  fs::path nvml_library;
  std::string nvml_version;
  std::vector<Gpu> gpus;  ///< Those that answer.
  Paths cards;            ///< NVIDIA's GPUs on the PCI bus, with a driver or not.
  fs::path wsl_folder;    ///< Where Windows puts its libcuda; empty outside WSL.
  bool in_container = false;

  fs::path library() const { return copies.empty() ? fs::path() : copies[0].path; }
  /// A driver was installed, whether or not it works.
  bool present() const { return !kernel_version.empty() || (!supported.empty() && status == 0); }
  DriverFit fit(const Version& release) const;
  /// `driver 550.54.14 (up to CUDA 12.4)`
  std::string describe() const;
};

/// Each library is asked in a child of its own, with a time limit.
DriverFacts gather_driver(const Trial& trial);

/// `8.6` for 86.
inline std::string capability_text(int capability) { return cat(capability / 10, '.', capability % 10); }

}  // namespace cudaenv
