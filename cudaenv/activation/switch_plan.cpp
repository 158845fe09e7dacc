#include "activation/switch_plan.hpp"

#include "activation/switching.hpp"

namespace cudaenv::activation {

SwitchPlan plan_switch(const SwitchOptions& options, const Environment& environment, const Places& places,
                       registry::Registry& registry) {
  using selection::Choice, selection::Origin, selection::Selector;
  SwitchPlan plan{.base = undo_switch(environment), .python = options.python};
  const bool is_given = !options.request.empty();
  plan.choice = is_given ? Choice{selection::parse_request(join(options.request, " ")), Origin::argument}
                         : selection::standing_choice(plan.base, places);
  if (options.libs) plan.base.set(libs_variable, std::string(to_string(*options.libs)));
  const std::string& libs = plan.base.get(libs_variable);
  plan.libs =
      libs.empty() ? registry::Settings::load(places).libs : registry::libs_named(libs, libs_variable);

  plan.selection = Selector(plan.base, places, registry, plan.python).select(plan.choice, options.scanning);
  if (is_given)
    plan.base.set(selection::version_variable,
                  plan.selection ? plan.selection->resolved_request(options.settles_auto) : "system");
  if (plan.selection && options.depth == Depth::activate)
    plan.activation =
        prepare_activation(plan.selection->combination, plan.base, places, plan.libs, plan.python);
  return plan;
}

Environment SwitchPlan::switched(bool never_repeat) const {
  return apply_switch(base, activation.exports, never_repeat);
}

std::string headline(const toolkit::Install& toolkit, const Places& places) {
  return fmt::format("CUDA {} ({}, {})", toolkit.release, to_string(toolkit.kind), places.show(toolkit.root));
}

}  // namespace cudaenv::activation
