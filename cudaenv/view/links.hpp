#pragma once

#include "toolkit/contents.hpp"

namespace cudaenv::view {

using toolkit::Contents;

/// Gives every library the unversioned name that linkers and Paddle look for, and cuDNN's parts
/// the exact names that its front library tries first.
void add_unversioned_names(Contents& contents);

/// Links each member at its place under `folder`. Folders with several sources are merged.
void link_members(const Contents& contents, const fs::path& folder);

}  // namespace cudaenv::view
