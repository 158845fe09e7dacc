#pragma once

// The managed installs in one state folder, the user's or the site's.

#include "base/file_lock.hpp"
#include "base/writing.hpp"
#include "install/source.hpp"

namespace cudaenv::install {

struct ManagedInstall {
  fs::path root;
  Recipe recipe;
};

/// Nothing when the folder has no sound marker.
std::optional<ManagedInstall> managed_install_at(const fs::path& root);
void write_marker(const fs::path& root, const Recipe& recipe);

/// Notes which files are cudaenv's: all but `others`.
void write_file_list(const fs::path& tree, const Strings& others);
/// The files that someone put there later, and one that has gone (or empty text).
Strings files_of_others(const fs::path& root);
std::string a_lost_file(const fs::path& root);

class ManagedInstalls {
 public:
  explicit ManagedInstalls(fs::path state) : state_(std::move(state)) {}

  std::vector<ManagedInstall> contents() const;
  bool owns(const fs::path& root) const;

  /// Whoever changes the installs or the downloads holds this. It waits for as long as another does.
  FileLock lock(const std::function<void(const std::string&)>& say) const;
  /// What interrupted installs left. Without the lock, that includes what a running one is at work on.
  Paths leftovers() const;
  /// The installs whose deletion was begun.
  Paths being_removed() const;

  /// Inside `installs`, so that one rename reaches it even when that is a link to another disk.
  fs::path staging() const { return installs() / ".staging"; }
  fs::path compiler_link(const Version& release) const;
  /// A conda prefix cannot be moved, so a compiler is made here and published by its link.
  fs::path compiler_prefixes() const { return state_ / "compilers/.prefixes"; }

  /// Moves a staged tree into place, over `base` if that is given. Returns its folder.
  fs::path publish(const fs::path& tree, const Recipe& recipe, const fs::path& base) const;
  /// Deletes cudaenv's files of an install, and returns the others, which stay. From its first step on the
  /// folder is no install, and calling it again goes on from wherever it stopped. `forget` comes last but
  /// for the mark, since on a full disk the registry cannot be written until the files have gone.
  static Strings remove(const fs::path& root, const std::function<void()>& forget);

 private:
  fs::path installs() const { return state_ / "installs"; }

  fs::path state_;
};

}  // namespace cudaenv::install
