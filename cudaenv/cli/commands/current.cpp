#include "activation/record.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"

namespace cudaenv {
namespace {

void print_frameworks(Context& context, const std::optional<Selection>& selection,
                      const std::vector<Framework>& frameworks) {
  for (const Framework& framework : frameworks) {
    std::string verdict = "runs on the CPU only";
    if (!framework.cuda.empty()) {
      Strings fitting;
      for (const Install& install : context.registry.entries()) {
        if (install.release.starts_with(framework.cuda)) fitting.push_back(install.name);
      }
      verdict = fitting.empty() ? "fits no registered toolkit exactly" : "fits " + join(fitting, ", ");
      if (selection && selection->toolkit().release.starts_with(framework.cuda))
        verdict = "fits this toolkit";
      if (selection && selection->toolkit().release[0] != framework.cuda[0])
        verdict.insert(0, "cannot build extensions with this toolkit; it ");
    }
    context.console.print(cat("  ", framework.describe(), ' ', verdict));
  }
}

int run_current(Context& context, const Arguments& arguments) {
  const SwitchPlan plan = SwitchPlan::select(context, arguments);
  const std::vector<Framework> frameworks =
      plan.python ? frameworks_of(*plan.python) : std::vector<Framework>();
  if (arguments.has("json")) {
    context.console.print_json(
        Value::table({{"selected", json_of(plan.selection)}, {"frameworks", json_of(frameworks)}}));
    return exit_done;
  }
  const std::string source = plan.choice.source(context.places);
  if (plan.selection) {
    context.console.print(cat(plan.selection->toolkit().name, ": ",
                              headline(plan.selection->toolkit(), context.places), source));
  } else {
    context.console.print(cat("system: no CUDA is selected", source));
  }
  for (const std::string& note : notes_on(plan, context.places)) context.console.print("  " + note);
  print_frameworks(context, plan.selection, frameworks);
  if (plan.selection && !context.environment.has(record_variable) &&
      context.environment.get("LOADEDMODULES").empty()) {
    context.console.warn(
        "this environment is not switched to it; the hook (`cudaenv init`) or `cudaenv exec` does that");
  }
  return exit_done;
}

}  // namespace

Command current_command() {
  return {.name = "current",
          .summary = "Show the selection, and where it comes from",
          .options = {python_option(), json_option()},
          .run = run_current};
}

}  // namespace cudaenv
