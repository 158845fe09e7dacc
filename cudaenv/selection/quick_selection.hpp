#pragma once

#include "selection/selector.hpp"

namespace cudaenv {

/// What a Selector would give for a plain version or name, without parsing the whole registry.
/// Nothing whenever that is not certain, so the caller then asks a Selector.
std::optional<Selection> select_from_shortlist(const Choice& choice, const Environment& environment,
                                               const Places& places);

}  // namespace cudaenv
