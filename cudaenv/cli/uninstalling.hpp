#pragma once

// The caller of each holds the installs' lock.

#include "registry/store.hpp"

namespace cudaenv::cli {

/// Deletes a managed install and forgets it. Returns the files that others put there, which stay.
Strings uninstall_tree(const registry::Store& store, const fs::path& root);
/// Does that for each install whose deletion was interrupted.
void finish_uninstalls(const registry::Store& store);

}  // namespace cudaenv::cli
