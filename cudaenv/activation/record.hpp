#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"

namespace cudaenv::activation {

/// Exported, so that tmux panes and nested shells can undo what they inherit.
inline constexpr const char* record_variable = "CUDAENV_UNDO";

/// What a switch did to an environment.
struct UndoRecord {
  struct Scalar {
    std::string ours;
    std::optional<std::string> previous;
  };
  struct Entry {
    std::string text;
    long long already_there = 0;  ///< Copies that were the user's.
  };
  struct List {
    bool was_set = false;
    std::vector<Entry> entries;
    /// The user's own entries that were moved to the front, each with the entry that it followed.
    std::vector<std::pair<std::string, std::string>> moved;
  };

  std::string identity;  ///< A digest of the switch, which tells when there is nothing to redo.
  std::map<std::string, Scalar> scalars;
  std::map<std::string, List> lists;

  /// Text that needs no quoting anywhere.
  std::string encode() const;
  /// Nothing when the text is damaged.
  static std::optional<UndoRecord> decode(std::string_view text);
};

bool is_variable_name(std::string_view name);

/// The record in force; an empty one where there is none or it is damaged.
UndoRecord record_in(const Environment& environment);

}  // namespace cudaenv::activation
