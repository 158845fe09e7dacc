#pragma once

#include "base/account.hpp"
#include "base/environment.hpp"

namespace cudaenv::inline base {

/// Where cudaenv keeps things.
struct Places {
  fs::path home;          ///< Empty when HOME is unset.
  fs::path root;          ///< The user's state. Empty when nothing says where that is.
  fs::path site;          ///< The administrator's state.
  fs::path temporary;     ///< TMPDIR, or /tmp when nvcc could not work there.
  bool borrowed = false;  ///< Under sudo, the state is the calling user's: root reads it and never writes.

  static Places from(const Environment& environment);

  /// The user's state, to be written; or an Error that says why it cannot be.
  const fs::path& required_root() const;
  /// A folder for what can be rebuilt, under the root. When the root is read-only, or its path would
  /// not survive a path list or nvcc's own quoting, a private folder under `temporary` stands in.
  fs::path cache(const std::string& name) const;
  /// Every place where `cache(name)` may have put things, without creating any.
  Paths caches(const std::string& name) const;
  /// A path for people: `~` for the home folder.
  std::string show(const fs::path& path) const;
};

/// Whether the path can stand on PATH and LD_LIBRARY_PATH, and in the shell lines that nvcc runs.
bool is_plain_path(const fs::path& path);

fs::path this_program();
/// A helper installed beside this program, such as `cudaenv-probe`.
fs::path helper_program(const std::string& name);
const std::string& host_name();
/// `x86_64` or `aarch64`.
const std::string& host_processor();

}  // namespace cudaenv::inline base
