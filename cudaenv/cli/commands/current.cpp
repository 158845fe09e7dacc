#include "activation/record.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"

namespace cudaenv::cli {
namespace {

void print_frameworks(Context& context, const std::optional<selection::Selection>& selection,
                      const std::vector<python::Framework>& frameworks) {
  for (const python::Framework& framework : frameworks) {
    std::string verdict = "runs on the CPU only";
    if (!framework.cuda.empty()) {
      Strings fitting;
      for (const toolkit::Install& install : context.registry.entries()) {
        if (install.release.starts_with(framework.cuda)) fitting.push_back(install.name);
      }
      verdict = fitting.empty() ? "fits no registered toolkit exactly" : "fits " + join(fitting, ", ");
      if (selection && selection->toolkit().release.starts_with(framework.cuda))
        verdict = "fits this toolkit";
      if (selection && selection->toolkit().release[0] != framework.cuda[0])
        verdict.insert(0, "cannot build extensions with this toolkit; it ");
    }
    context.console.print(fmt::format("  {} {}", framework.describe(), verdict));
  }
}

int run_current(Context& context, const Arguments& arguments) {
  const SwitchPlan plan = SwitchPlan::select(context, arguments);
  const std::vector<python::Framework> frameworks =
      plan.python ? python::frameworks_of(*plan.python) : std::vector<python::Framework>();
  if (arguments.has("json")) {
    context.console.print_json(
        Value::table({{"selected", json_of(plan.selection)}, {"frameworks", json_of(frameworks)}}));
    return exit_done;
  }
  const std::string source = plan.choice.source(context.places);
  if (plan.selection) {
    context.console.print(fmt::format("{}: {}{}", plan.selection->toolkit().name,
                                      headline(plan.selection->toolkit(), context.places), source));
  } else {
    context.console.print(fmt::format("system: no CUDA is selected{}", source));
  }
  for (const std::string& note : notes_on(plan, context.places)) context.console.print("  " + note);
  print_frameworks(context, plan.selection, frameworks);
  if (plan.selection && !context.environment.has(activation::record_variable) &&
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

}  // namespace cudaenv::cli
