#pragma once

// Moving the link and moving it back, as steps that can be shown instead of taken.

#include <functional>
#include <optional>
#include <vector>

#include "link/state.hpp"

namespace cudaenv::link {

struct Step {
  std::string command;  ///< What an administrator would type for the same effect.
  std::function<void()> take;
};

/// One change of the link, with all that is needed to reverse it.
struct LinkMove {
  fs::path link;
  LinkState before;
  fs::path target;
  fs::path aside;                 ///< Where a real folder at the link's path goes.
  bool adds_alternative = false;  ///< The target is new to the alternatives group.
  std::string listing_before;     ///< The text of cudaenv's file in ld.so.conf.d; empty for no file.
  std::string listing_after;

  static LinkMove plan(const fs::path& link, const fs::path& target, const fs::path& aside);
  bool changes_nothing() const;
  std::vector<Step> forward() const;
  /// Works from any point that `forward` reached.
  std::vector<Step> backward() const;
};

/// The step that renews the loader's cache.
Step ldconfig_step();

}  // namespace cudaenv::link
