#pragma once

// What cures a finding, as data. It is rendered for the caller's shell, or carried out by `doctor --fix`.

#include "base/files.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::doctor {

struct Action {
  enum class Kind {
    variable,   ///< The words are a name and a value, which is empty to unset it.
    selection,  ///< They are a request.
    command,
    by_hand  ///< A command that takes root, another machine, or a word that only the user knows.
  };
  Kind kind = Kind::command;
  Strings words;

  bool operator==(const Action&) const = default;
};

/// A change to a line of a start-up file, which keeps the fault out of new shells.
struct RcEdit {
  fs::path file;
  int number = 0;
  std::string before;  ///< Both are without the line's margins.
  std::string after;
};

struct Remedy {
  std::vector<Action> actions;
  std::vector<RcEdit> edits;
  std::string download;  ///< `NAME from PAGE`, when an action takes a file that the user must fetch.
  std::string obstacle;  ///< Why there is no action.

  static Remedy set(const std::string& name, const std::string& value);
  static Remedy use(const Strings& request) { return {{{Action::Kind::selection, request}}}; }
  static Remedy run(const Strings& command) { return {{{Action::Kind::command, command}}}; }
  /// From commands of plain words, joined by `&&`.
  static Remedy by_hand(std::string_view commands);

  bool empty() const { return actions.empty(); }
  /// Whether cudaenv can do all of it for this user.
  bool is_automatic() const;
  /// One line to paste. Without the hook, a switch evaluates `cudaenv env`.
  std::string text(dialect::Shell shell, bool has_hook) const;
};

/// The one and then the other, unless either has an obstacle.
Remedy operator+(Remedy first, const Remedy& second);

}  // namespace cudaenv::doctor
