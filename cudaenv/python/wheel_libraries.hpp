#pragma once

#include "python/interpreter.hpp"
#include "toolkit/contents.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::python {

/// The NVIDIA libraries that pip put into a Python environment.
struct WheelLibraries {
  toolkit::Contents contents;  ///< Shared libraries only, all under `lib/`.
  toolkit::Versions versions;

  Version version_of(const std::string& component) const {
    return versions.contains(component) ? versions.at(component) : Version();
  }
};

/// Whether wheel_libraries could find any. It costs a few `stat` calls.
bool may_have_wheel_libraries(const Python& python);
/// Where wheels for two CUDA majors have a library of one name, `cuda_major` decides.
WheelLibraries wheel_libraries(const Python& python, int cuda_major);
/// Whether a real path is one of this Python's packages' files.
bool is_in_packages(const fs::path& file, const Python& python);

}  // namespace cudaenv::python
