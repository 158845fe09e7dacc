#pragma once

// direnv and its like save a variable and later put the saved value back. That takes out the entries of
// the switch in force, and brings back those of a switch that was undone long ago.

#include <deque>

#include "base/environment.hpp"

namespace cudaenv::activation {

/// What a shell's hook remembers of its earlier switches, in a variable that is not exported.
class ShellMemory {
 public:
  /// Any text is safe; what cannot be read is forgotten.
  static ShellMemory decode(std::string_view text);
  /// It needs no quoting anywhere.
  std::string encode() const;

  /// Takes note of the environment that the hook leaves behind.
  void note(const Environment& left);
  /// Without what earlier switches set and something has since put back. The user may add the same folder
  /// on purpose, but that leaves the rest of its list in place, which putting back a saved list does not.
  Environment without_restored(Environment environment) const;

 private:
  bool drop_restored_entries(Environment& environment, const std::string& name) const;

  Strings last_;  ///< A digest of each entry of the lists as they were left, and of the loaded modules.
  /// Newest last: a digest of each entry that a switch added, with its follower; and of each value that a
  /// switch set, with the user's own.
  std::deque<std::string> ours_;
};

}  // namespace cudaenv::activation
