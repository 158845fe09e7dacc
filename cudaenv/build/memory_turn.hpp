#pragma once

#include <chrono>

#include "base/files.hpp"

namespace cudaenv::build {

/// One compiler call's share of the memory, held for the object's life. The calls of a build agree through
/// files in its temporary folder. One may always run, however little there is.
class MemoryTurn : boost::noncopyable {
 public:
  /// Notes how much the calls may share. `build` does it before the first.
  static void prepare(const fs::path& folder);
  /// Makes later calls expect to need this much.
  static void record_need(const fs::path& folder, long long bytes);

  /// Waits until `guess`, or the most that a call has needed, is free. With `alone`, until no other runs.
  MemoryTurn(const fs::path& folder, long long guess, bool alone);
  ~MemoryTurn();

  bool waited() const { return waited_; }
  /// Whether the memory is nearly gone and this is the latest of several calls, so it should start again.
  bool should_give_way();

 private:
  fs::path claim_;
  long long budget_ = 0;
  bool waited_ = false;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace cudaenv::build
