#pragma once

#include <functional>
#include <vector>

#include "base/places.hpp"
#include "registry/merge.hpp"
#include "registry/store.hpp"

namespace cudaenv::registry {

/// The user's installs with the site's beneath them, checked against this machine's disk on demand.
class Registry {
 public:
  using Filter = std::function<bool(const Install&)>;

  explicit Registry(const Places& places)
      : user_(places.root), site_(places.site), borrowed_(places.borrowed) {}
  /// A registry of just these entries, which is stored nowhere.
  explicit Registry(std::vector<Install> entries)
      : user_({}), site_({}), loaded_(true), entries_(std::move(entries)) {}

  /// The entries as stored. A user's entry hides the site's of the same name or for the same install.
  const std::vector<Install>& entries();
  /// An entry as it is on disk now: read again if it has changed, and marked if it is missing.
  Install current(const Install& entry);
  /// Every entry as it is now.
  std::vector<Install> all_current();

  /// Registers installs for the user. Those that the site lists are left to it. With `may_forget`, a
  /// registry that cannot be written is no error, and the installs are known to this process alone.
  std::vector<Merged> record(const std::vector<Install>& found, bool may_forget = false);

  const Store& user() const { return user_; }
  const Store& site() const { return site_; }

 private:
  void combine(std::vector<Install> own);

  Store user_;
  Store site_;
  bool borrowed_ = false;
  bool loaded_ = false;
  std::vector<Install> entries_;
};

}  // namespace cudaenv::registry
