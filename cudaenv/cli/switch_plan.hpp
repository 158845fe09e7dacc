#pragma once

#include "activation/activation.hpp"
#include "cli/context.hpp"
#include "probe/trial.hpp"
#include "selection/selector.hpp"

namespace cudaenv {

/// Set by `--libs`, so that the hook and nested commands keep to it.
inline constexpr const char* libs_variable = "CUDAENV_LIBS";

/// The way from a command's arguments to an environment, shared by every command that switches.
struct SwitchPlan {
  Environment base;  ///< The caller's, with any earlier switch undone and the shell's choice set.
  Choice choice;
  Libs libs = Libs::automatic;
  std::optional<Python> python;
  std::optional<Selection> selection;  ///< Nothing for `system`.
  Activation activation;

  /// Resolves the request in the operands, or else the standing one. It builds no view.
  static SwitchPlan select(Context& context, const Arguments& arguments,
                           Scanning scanning = Scanning::once_if_needed);
  /// The same, with the activation prepared.
  static SwitchPlan prepare(Context& context, const Arguments& arguments,
                            Scanning scanning = Scanning::once_if_needed);

  Environment switched(bool never_repeat = false) const;
  /// A trial of `environment` against this selection.
  Trial trial(Environment environment, const Places& places) const;
};

}  // namespace cudaenv
