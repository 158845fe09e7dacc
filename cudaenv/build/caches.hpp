#pragma once

#include "base/places.hpp"

namespace cudaenv::build {

/// Gives pip, uv and torch caches of their own for one key, inside their usual ones. What was built is kept
/// apart there, and links lead to the downloads that all share.
class SeparateCaches : boost::noncopyable {
 public:
  SeparateCaches(const std::string& key, Environment& environment);
  /// Hands over to the shared cache the kinds of download that it did not have yet.
  ~SeparateCaches();

  /// Where torch puts what it compiles at first use; empty with no home folder.
  const fs::path& jit() const { return jit_; }

 private:
  Paths own_;
  fs::path jit_;
};

}  // namespace cudaenv::build
