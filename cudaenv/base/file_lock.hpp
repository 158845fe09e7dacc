#pragma once

#include <chrono>
#include <functional>

#include "base/files.hpp"

namespace cudaenv::inline base {

struct LockPatience {
  /// How long one other holder may keep the lock.
  std::chrono::seconds per_holder{60};
  /// A holder on another host that shows no sign of life for this long is taken to have died.
  std::chrono::milliseconds silence = std::chrono::seconds(30);
  /// Called once, when the wait has lasted a second.
  std::function<void()> on_waiting;
};

/// An exclusive lock among all the hosts that share a file system, held for the object's life.
///
/// flock is not enough: Lustre and NFS may refuse it, or grant it on each host separately. So the holder
/// also renames a folder to `PATH.held`, with one entry inside that names it. That rename fails while
/// the folder has an entry, and removing a dead holder's entry cannot remove its successor's.
class FileLock : boost::noncopyable {
 public:
  explicit FileLock(const fs::path& path, const LockPatience& patience = {});
  ~FileLock();

 private:
  bool try_flock();
  bool try_claim();

  Descriptor file_;
  bool has_flock_ = false;
  fs::path claim_;
  Descriptor claimed_;
};

}  // namespace cudaenv::inline base
