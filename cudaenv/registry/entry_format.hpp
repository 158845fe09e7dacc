#pragma once

// One entry of registry.toml. cudaenv(5) describes the keys.

#include "base/toml.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::registry {

toml::table entry_of(const toolkit::Install& install);
/// Nothing when a required key is missing or wrong.
std::optional<toolkit::Install> install_from(TomlNode entry);

}  // namespace cudaenv::registry
