#include "cli/switch_plan.hpp"

#include "activation/switching.hpp"

namespace cudaenv::cli {

SwitchPlan SwitchPlan::select(Context& context, const Arguments& arguments, selection::Scanning scanning) {
  SwitchPlan plan{.base = activation::undo_switch(context.environment)};
  plan.choice = arguments.operands.empty()
                    ? selection::standing_choice(plan.base, context.places)
                    : selection::Choice{selection::parse_request(join(arguments.operands, " ")),
                                        selection::Origin::argument};
  if (arguments.has("libs")) plan.base.set(libs_variable, arguments.get("libs"));
  const std::string& libs = plan.base.get(libs_variable);
  plan.libs = libs.empty() ? registry::Settings::load(context.places).libs
                           : registry::libs_named(libs, libs_variable);
  plan.python = context.python(arguments);
  plan.selection = selection::Selector(plan.base, context.places, context.registry, plan.python)
                       .select(plan.choice, scanning);
  if (plan.choice.origin == selection::Origin::argument) {
    // The hook follows the first python3 on PATH, so `auto` for another one must be settled now.
    const bool settled = arguments.has("python");
    plan.base.set(selection::version_variable,
                  plan.selection ? plan.selection->resolved_request(settled) : "system");
  }
  return plan;
}

SwitchPlan SwitchPlan::prepare(Context& context, const Arguments& arguments, selection::Scanning scanning) {
  SwitchPlan plan = select(context, arguments, scanning);
  if (plan.selection)
    plan.activation = activation::prepare_activation(plan.selection->combination, plan.base, context.places,
                                                     plan.libs, plan.python);
  return plan;
}

Environment SwitchPlan::switched(bool never_repeat) const {
  return activation::apply_switch(base, activation.exports, never_repeat);
}

probe::VerifyOptions SwitchPlan::verify_options(Environment environment, const Places& places) const {
  return {.environment = std::move(environment),
          .expected = selection ? std::optional(selection->combination) : std::nullopt,
          .python = python,
          .owns_library_path = libs != registry::Libs::none,
          .temporary = places.temporary};
}

}  // namespace cudaenv::cli
