#pragma once

// The C++ side of sitecustomize.py and cudaenv_build.py.

#include "build/plan.hpp"

namespace cudaenv::build {

/// Writes the Python files into a build's temporary folder, and has the build's Pythons load them. Returns
/// where they are.
fs::path add_python_support(const Plan& plan, const fs::path& folder, Environment& environment);

/// Puts programs such as ninja on PATH, from cudaenv's own folder. Returns why it could not, or nothing.
std::string supply_tools(const Plan& plan, const Strings& requirements, const fs::path& scripts,
                         Environment& environment);

}  // namespace cudaenv::build
