#pragma once

// The code that a shell's hook evaluates. See shell/hook.bash for the other side.

#include <ctime>

#include "activation/stamps.hpp"
#include "cli/switch_plan.hpp"

namespace cudaenv::cli {

class HookReply {
 public:
  /// Notes the times of the stored state, so it must come before any of that is read.
  explicit HookReply(const Context& context);

  void watch(const std::optional<python::Python>& python, const Paths& more);
  /// Sets one of the shell's own, unexported variables.
  void remember(std::string_view name, std::string_view value);
  /// Sends what was remembered, what to watch, and the change from the shell's environment to `target`.
  void send(const Environment& target);

 private:
  const Context& context_;
  HookCall call_;
  std::time_t started_ = std::time(nullptr);
  activation::Watches watches_;
  bool follows_pyenv_ = false;
  std::string code_;
};

}  // namespace cudaenv::cli
