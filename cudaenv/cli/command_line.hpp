#pragma once

#include "activation/shell_memory.hpp"
#include "activation/switch_plan.hpp"
#include "dialect/shell.hpp"
#include "selection/pin.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {

// What nearly every command speaks of.
using activation::Depth, activation::headline, activation::SwitchPlan;
using python::Framework;
using registry::Libs;
using selection::Origin, selection::Request, selection::Scanning, selection::Selection;
using selection::version_variable;
using toolkit::Install;

/// What the calling shell's hook told us.
struct HookCall {
  dialect::Shell shell = dialect::Shell::bash;
  std::string previous_request;  ///< For `use -`.
  std::string already_said;      ///< A digest of the last messages.
  activation::ShellMemory memory;
  int code_descriptor = 1;  ///< Where the shell reads the code that it will evaluate.
};

/// What every call starts from. Nothing is read from disk until it is asked for.
struct Context {
  Environment environment;
  Places places = Places::from(environment);
  registry::Registry registry{places};
  std::optional<HookCall> hook;

  fs::path nearest_pin() const { return selection::find_pin(selection::shell_folder(environment)); }
};

/// Does what was asked, and returns the exit code.
using Action = std::function<int()>;

/// The words start with the command's name. Throws bad input that says what to type next.
Action parse_command_line(const Context& context, Strings words);
/// Parses and runs. Errors are printed.
int run_command_line(Context& context, const Strings& words);

}  // namespace cudaenv::cli
