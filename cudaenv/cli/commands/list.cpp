#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/installing.hpp"
#include "cli/remote_list.hpp"

namespace cudaenv::cli {
namespace {

/// A request that cannot be met must not keep anyone from seeing what there is.
std::string selected_name(Context& context, const Arguments& arguments) {
  try {
    const SwitchPlan plan = SwitchPlan::select(context, arguments, selection::Scanning::never);
    return plan.selection ? plan.selection->toolkit().name : "";
  } catch (const Error&) {
    return {};
  }
}

int run_list(Context& context, const Arguments& arguments) {
  if (arguments.has("remote")) return list_remote(context, arguments);
  if (arguments.has("from") || arguments.has("mirror"))
    throw bad_input("--from and --mirror are for what can be installed", "add --remote");
  const std::vector<toolkit::Install> installs = context.registry.all_current();
  const std::optional<python::Python> python = context.python(arguments);
  const std::vector<python::Framework> frameworks =
      python ? python::frameworks_of(*python) : std::vector<python::Framework>();
  if (arguments.has("json")) {
    Value json = json_of(installs, frameworks);
    json.set("frameworks", json_of(frameworks));
    context.console.print_json(json);
  } else if (installs.empty()) {
    context.console.warn("nothing is registered yet; `cudaenv scan` looks in the usual places");
  } else {
    print_installs(context, installs, selected_name(context, arguments), frameworks);
  }
  return exit_done;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .aliases = {"ls", "versions"},
          .summary = "Show what is registered, and what fits your Python",
          .options = {{"remote", "", "show what can be installed instead"},
                      from_option(),
                      mirror_option(),
                      python_option(),
                      json_option()},
          .run = run_list};
}

}  // namespace cudaenv::cli
