#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace cudaenv::inline base {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_unverified = 3;
inline constexpr int exit_cannot_run = 126;
inline constexpr int exit_not_found = 127;

/// The one error type: what happened, and what to type next. Callers go by its kind, never by its words.
class Error : public std::runtime_error {
 public:
  enum class Kind { failed, newer_format, bad_input, unverified, cannot_run, not_found };

  explicit Error(const std::string& what, std::string next_step = {}, Kind kind = Kind::failed)
      : std::runtime_error(what), next_step_(std::move(next_step)), kind_(kind) {}

  Kind kind() const { return kind_; }
  const std::string& next_step() const { return next_step_; }
  std::string one_line() const { return next_step_.empty() ? what() : what() + ("; " + next_step_); }

  int exit_code() const {
    if (kind_ == Kind::bad_input) return exit_bad_input;
    if (kind_ == Kind::unverified) return exit_unverified;
    if (kind_ == Kind::cannot_run) return exit_cannot_run;
    return kind_ == Kind::not_found ? exit_not_found : exit_failed;
  }

 private:
  std::string next_step_;
  Kind kind_;
};

inline Error bad_input(const std::string& what, std::string next_step = {}) {
  return Error(what, std::move(next_step), Error::Kind::bad_input);
}

}  // namespace cudaenv::inline base
