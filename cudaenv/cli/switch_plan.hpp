#pragma once

#include "activation/activation.hpp"
#include "cli/context.hpp"
#include "probe/options.hpp"
#include "selection/selector.hpp"

namespace cudaenv::cli {

/// Set by `--libs`, so that the hook and nested commands keep to it.
inline constexpr const char* libs_variable = "CUDAENV_LIBS";

/// The way from a command's arguments to an environment, shared by every command that switches.
struct SwitchPlan {
  Environment base;  ///< The caller's, with any earlier switch undone and the shell's choice set.
  selection::Choice choice;
  registry::Libs libs = registry::Libs::automatic;
  std::optional<python::Python> python;
  std::optional<selection::Selection> selection;  ///< Nothing for `system`.
  activation::Activation activation;

  /// Resolves the request in the operands, or else the standing one. It builds no view.
  static SwitchPlan select(Context& context, const Arguments& arguments,
                           selection::Scanning scanning = selection::Scanning::once_if_needed);
  /// The same, with the activation prepared.
  static SwitchPlan prepare(Context& context, const Arguments& arguments,
                            selection::Scanning scanning = selection::Scanning::once_if_needed);

  Environment switched(bool never_repeat = false) const;
  /// A trial of `environment` against this selection.
  probe::VerifyOptions verify_options(Environment environment, const Places& places) const;
};

}  // namespace cudaenv::cli
