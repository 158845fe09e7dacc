#pragma once

// Keeping views on disk: each is built aside, then published by one rename.

#include <functional>

#include "base/places.hpp"

namespace cudaenv::view {

struct ViewPlan {
  std::string name;
  std::string stamp;  ///< Changes when a source does.
  Paths sources;
  std::function<void(const fs::path& folder)> fill;
};

/// The view's folder, rebuilt first if it is out of date. Safe from many processes at once.
fs::path ensure_view_in(const fs::path& parent, const ViewPlan& plan);
/// The same among the user's views.
fs::path ensure_view(const Places& places, const ViewPlan& plan);

/// The user's views that have lost a source, and what interrupted builds left behind. A view that
/// another host built is kept, since its sources may be there.
Paths abandoned_views(const Places& places);

}  // namespace cudaenv::view
