#pragma once

// Root working on another user's behalf.

#include <sys/types.h>

#include <optional>
#include <vector>

#include "base/environment.hpp"

namespace cudaenv::inline base {

struct Account {
  unsigned user = 0;
  unsigned group = 0;
};

/// The user who ran sudo, when this process is root's on that user's behalf.
std::optional<Account> sudo_caller(const Environment& environment);

/// For the object's life, root reaches files with that account's rights alone. With none, nothing changes.
class FileAccessAs : boost::noncopyable {
 public:
  explicit FileAccessAs(const std::optional<Account>& account);
  ~FileAccessAs();

  /// False in a user namespace that has no such account.
  bool succeeded() const { return succeeded_; }

 private:
  std::optional<Account> earlier_;
  std::vector<gid_t> groups_;
  bool succeeded_ = true;
};

}  // namespace cudaenv::inline base
