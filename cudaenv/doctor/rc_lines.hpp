#pragma once

// The lines of shell start-up files that set variables. Nothing in them is ever run.

#include "base/places.hpp"

namespace cudaenv::doctor {

struct RcLine {
  fs::path file;
  int number = 0;
  std::string text;
  std::string variable;
  std::string value;  ///< Without quotes, and with the variables that are known filled in, except its own.
  bool conditional = false;  ///< Indented, so perhaps in a function or a branch.

  /// Whether it puts its folders after what the variable held.
  bool appends() const { return value.starts_with(fmt::format("${}:", variable)); }
  /// `FILE:NUMBER: TEXT`
  std::string describe() const { return fmt::format("{}:{}: {}", file, number, text); }
};

/// From the system's and the user's files for every shell, and the files that those source.
std::vector<RcLine> read_rc_lines(const Environment& environment, const fs::path& home);
/// Whether one of the user's files turns on cudaenv's hook.
bool rc_has_hook(const Environment& environment, const fs::path& home);

}  // namespace cudaenv::doctor
