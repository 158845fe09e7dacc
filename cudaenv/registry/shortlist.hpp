#pragma once

// Parsing every entry of a long registry would cost more than all the rest of a switch. A file that is
// exactly as cudaenv wrote it has a known shape, so it can be skimmed, and only a few entries parsed.

#include <functional>
#include <optional>
#include <vector>

#include "base/places.hpp"
#include "toolkit/install.hpp"

namespace cudaenv {

/// Adds the last line by which an unedited registry is known.
std::string sealed(const std::string& text);

struct ShortlistRules {
  /// Both see only what matching and ranking need: no component but nvcc and cudart, and no watched folders.
  std::function<bool(const Install&)> wanted;
  std::function<bool(const Install&, const Install&)> ranks_above;
};

/// From the user's and the site's registry: the best wanted toolkit, every wanted one that cudaenv
/// installed, and the add-ons that stand on their own. Nothing when only a full reading will do: a file
/// was edited, or one of those installs has changed.
std::optional<std::vector<Install>> shortlist(const Places& places, const ShortlistRules& rules);

}  // namespace cudaenv
