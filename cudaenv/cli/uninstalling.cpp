#include "cli/uninstalling.hpp"

#include "install/managed.hpp"

namespace cudaenv::cli {

Strings uninstall_tree(const registry::Store& store, const fs::path& root) {
  return install::ManagedInstalls::remove(root, [&] {
    store.update([&](std::vector<toolkit::Install>& entries) {
      std::erase_if(entries, [&](const toolkit::Install& entry) { return entry.root == root; });
    });
  });
}

void finish_uninstalls(const registry::Store& store) {
  for (const fs::path& root : install::ManagedInstalls(store.folder()).being_removed())
    uninstall_tree(store, root);
}

}  // namespace cudaenv::cli
