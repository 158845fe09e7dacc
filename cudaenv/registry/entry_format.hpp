#pragma once

// One entry of registry.toml. cudaenv(5) describes the keys.

#include "base/value.hpp"
#include "toolkit/install.hpp"

namespace cudaenv {

Value entry_of(const Install& install);
/// Nothing when a required key is missing or wrong.
std::optional<Install> install_from(const Value& entry);
Value table_of(const Versions& versions);

}  // namespace cudaenv
