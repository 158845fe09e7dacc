#include "cli/calling_shell.hpp"

#include <unistd.h>

namespace cudaenv::cli {

dialect::Shell calling_shell(const Environment& environment) {
  const std::string parent(trim(read_or_empty(fmt::format("/proc/{}/comm", ::getppid()), 64)));
  return dialect::shell_named(parent).value_or(
      dialect::shell_named(environment.get("SHELL")).value_or(dialect::Shell::bash));
}

}  // namespace cudaenv::cli
