#pragma once

// The program's side of a shell's hook. See shell/hook.bash for the other.

#include <ctime>

#include "activation/stamps.hpp"
#include "cli/command_line.hpp"

namespace cudaenv::cli {

/// cudaenv hook SHELL [KEY=VALUE...] [-- COMMAND ARGUMENT...]
/// Unknown keys are passed over, so that a shell's hook and the program may be of different releases.
int run_hook(Context& context, const Strings& words);

/// The code that the hook evaluates.
class HookReply {
 public:
  /// Notes the times of the stored state, so it must come before any of that is read.
  explicit HookReply(const Context& context);

  void watch(const std::optional<python::Python>& python, const Paths& more);
  /// Sets one of the shell's own, unexported variables.
  void remember(std::string_view name, std::string_view value) { code_ += assign(call_.shell, name, value); }
  /// Sends what was remembered, what to watch, and the change from the shell's environment to `target`.
  void send(const Environment& target);

 private:
  Environment start_;
  Places places_;
  HookCall call_;
  std::time_t started_ = std::time(nullptr);
  activation::Watches watches_;
  bool follows_pyenv_ = false;
  std::string code_;
};

}  // namespace cudaenv::cli
