#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace cudaenv {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_unverified = 3;
inline constexpr int exit_cannot_run = 126;
inline constexpr int exit_not_found = 127;

/// The one error type: what happened, what to type next, and the exit code. `main` prints it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& what, std::string next_step = {}, int exit_code = exit_failed)
      : std::runtime_error(what), next_step_(std::move(next_step)), exit_code_(exit_code) {}

  const std::string& next_step() const { return next_step_; }
  int exit_code() const { return exit_code_; }
  std::string one_line() const { return next_step_.empty() ? what() : what() + ("; " + next_step_); }

 private:
  std::string next_step_;
  int exit_code_;
};

inline Error bad_input(const std::string& what, std::string next_step = {}) {
  return Error(what, std::move(next_step), exit_bad_input);
}

}  // namespace cudaenv
