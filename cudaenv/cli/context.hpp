#pragma once

#include <optional>

#include "activation/shell_memory.hpp"
#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "compat/gpus.hpp"
#include "dialect/shell.hpp"
#include "python/interpreter.hpp"
#include "registry/registry.hpp"

namespace cudaenv::cli {

/// What the calling shell's hook told us.
struct HookCall {
  dialect::Shell shell = dialect::Shell::bash;
  std::string previous_request;  ///< For `use -`.
  std::string already_said;      ///< A digest of the last messages.
  activation::ShellMemory memory;
  int code_descriptor = 1;  ///< Where the shell reads the code that it will evaluate.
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
  std::optional<python::Python> python(const Arguments& arguments) const;
  /// By `--gpu`, CUDAENV_GPU or the setting; empty when the work is for this machine's own.
  compat::Gpus named_gpus(const Arguments& arguments) const;
  /// The site's store under `--site`, else the user's.
  registry::Store store_to_change(const Arguments& arguments) const;
  /// For what is meant for everyone: says so if other users cannot reach or read it.
  void warn_if_closed(const fs::path& path) const;

  Environment environment;
  Places places;
  Console console;
  registry::Registry registry;
  std::optional<HookCall> hook;
};

}  // namespace cudaenv::cli
