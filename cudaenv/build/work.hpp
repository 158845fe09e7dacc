#pragma once

// What is to be built, as far as the command and the project's files say. Nothing is run.

#include "base/files.hpp"

namespace cudaenv::build {

/// A folder of sources on this machine.
struct Project {
  enum class System { none, python, cmake, make };

  fs::path folder;
  System system = System::none;
  std::string build_files;  ///< The text of those at its top.

  static Project at(const fs::path& folder);
};

enum class Use { no, perhaps, yes };

struct Work {
  Strings command;  ///< Empty for the working folder's own build.
  std::vector<Project> projects;
  Strings distributions;   ///< Those that an installer is asked for by name or archive.
  bool is_native = false;  ///< A build by make, CMake or nvcc, with no Python in it.
  bool installs = false;   ///< pip, uv or setup.py runs it.
  Use torch = Use::perhaps;

  /// Throws bad input when there is no command and nothing here to build.
  static Work of(const Strings& command, const fs::path& folder);

  /// Whether it needs more of a toolkit than nvcc and cudart. It reads the sources.
  Use needs_math_libraries() const;
};

}  // namespace cudaenv::build
