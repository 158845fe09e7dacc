#pragma once

#include "base/places.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::link {

/// What `link` was asked for: a request, or a path that a version and add-ons may follow. Add-ons are
/// paired only when named. Under sudo, the caller's registry only suggests folders to read, and is not
/// written. With `prefer_roots`, a toolkit that root owns wins over any other match.
toolkit::Combination combination_to_link(const Strings& words, const Environment& environment,
                                         bool prefer_roots);

}  // namespace cudaenv::link
