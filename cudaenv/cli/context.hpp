#pragma once

#include <optional>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "dialect/shell.hpp"
#include "python/interpreter.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

/// What the calling shell's hook told us.
struct HookCall {
  Shell shell = Shell::bash;
  std::string previous_request;  ///< For `use -`.
  std::string already_said;      ///< A digest of the last messages.
  int code_descriptor = 1;       ///< Where the shell reads the code that it will evaluate.
};

/// What every command starts from. Nothing is read from disk until it is asked for.
class Context {
 public:
  explicit Context(Environment given)
      : environment(std::move(given)),
        places(Places::from(environment)),
        console(environment),
        registry(places) {}

  /// The interpreter that `--python` names, else the one of the command to run, else the first on PATH.
  std::optional<Python> python(const Arguments& arguments) const;
  /// The site's store under `--site`, else the user's.
  Store store_to_change(const Arguments& arguments) const;

  Environment environment;
  Places places;
  Console console;
  Registry registry;
  std::optional<HookCall> hook;
};

}  // namespace cudaenv
