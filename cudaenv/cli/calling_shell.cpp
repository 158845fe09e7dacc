#include "cli/calling_shell.hpp"

#include <unistd.h>

namespace cudaenv {

Shell calling_shell(const Environment& environment) {
  const std::string parent(trim(read_or_empty(cat("/proc/", ::getppid(), "/comm"), 64)));
  return shell_named(parent).value_or(shell_named(environment.get("SHELL")).value_or(Shell::bash));
}

}  // namespace cudaenv
