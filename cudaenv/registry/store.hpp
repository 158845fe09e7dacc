#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "toolkit/install.hpp"

namespace cudaenv::registry {

using toolkit::Install;

/// The stored state in one folder: a user's, or the site's. An empty path is a store with nothing in it.
class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  std::vector<Install> installs() const;
  /// Reads, edits and writes under a lock. Nothing is written if `edit` throws or changes nothing.
  void update(const std::function<void(std::vector<Install>&)>& edit) const;

  /// The request that `global` stored.
  std::optional<std::string> default_request() const;
  void set_default_request(const std::optional<std::string>& request) const;

  const fs::path& folder() const { return folder_; }
  fs::path registry_file() const { return file("registry.toml"); }
  fs::path default_file() const { return file("global.toml"); }
  fs::path settings_file() const { return file("config.toml"); }

 private:
  fs::path file(const char* name) const { return folder_.empty() ? folder_ : folder_ / name; }

  fs::path folder_;
};

}  // namespace cudaenv::registry
