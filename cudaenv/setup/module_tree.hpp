#pragma once

#include "registry/registry.hpp"

namespace cudaenv::setup {

/// By the module's name, such as `cuda/12.4`.
using Modules = std::map<std::string, toolkit::Install>;

/// Writes a Lua and a Tcl modulefile for each toolkit, and removes those of toolkits that have gone.
/// With `for_site`, only the site's toolkits count, and everyone can read the result.
Modules write_modules(const fs::path& tree, bool for_site, const Environment& environment, Places places);

}  // namespace cudaenv::setup
