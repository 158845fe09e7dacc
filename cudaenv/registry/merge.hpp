#pragma once

#include <vector>

#include "toolkit/install.hpp"

namespace cudaenv::registry {

using toolkit::Install;

struct Merged {
  Install install;
  bool is_new = false;
};

/// Puts a freshly read install into a list of entries, and returns its entry. It keeps the name it had;
/// a new one gets a name that neither `entries` nor `others` uses.
///
/// When the same place held another release, the entry follows the upgrade only if this host wrote it.
/// Otherwise the home is shared, that entry is another machine's, and both stay.
Merged merge_into(std::vector<Install>& entries, Install fresh, const std::vector<Install>& others = {});

/// Whether two readings are of one install: the same place, release and processor.
bool same_install(const Install& left, const Install& right);

}  // namespace cudaenv::registry
