#pragma once

// Which Python a command would run, and where its packages are, worked out without starting it.

#include "base/environment.hpp"

namespace cudaenv::python {

struct Python {
  fs::path interpreter;  ///< Not resolved, since a venv's link is what makes it a venv.
  fs::path prefix;
  Paths site_folders;  ///< In import order. Some may not exist yet.
  Paths settings;      ///< The pyenv files that chose it.
};

/// The value of a top-level `name = 'text'` or `name: Type = 'text'`, in Python or in pyvenv.cfg.
std::string assigned_in(const std::string& source, std::string_view name);

/// From an interpreter, a pyenv shim or an environment's folder.
std::optional<Python> python_at(const fs::path& path, const Environment& environment);
/// The first `python3` in an absolute PATH entry.
std::optional<Python> first_python(const Environment& environment);
/// The command's own interpreter when it is Python or a Python script, else the first on PATH.
std::optional<Python> python_of_command(const std::string& command, const Environment& environment);

}  // namespace cudaenv::python
