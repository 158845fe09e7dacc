#pragma once

// Other processes, as /proc shows them.

#include <sys/types.h>

#include <optional>
#include <string>

namespace cudaenv::inline base {

struct ProcessStatus {
  pid_t parent = 0;
  bool has_ended = false;
  std::string started;  ///< Tells it from an earlier process with the same number.
};
std::optional<ProcessStatus> status_of_process(pid_t process);

/// Kills a process that leads its group, that group, and the descendants that have left the group.
void kill_with_descendants(pid_t leader);

}  // namespace cudaenv::inline base
