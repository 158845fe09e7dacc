#include "cli/commands.hpp"
#include "cli/switch_plan.hpp"

namespace cudaenv::cli {
namespace {

int run_exec(Context& context, const Arguments& arguments) {
  const SwitchPlan plan = SwitchPlan::prepare(context, arguments);
  if (plan.selection && !plan.selection->reason.empty()) context.console.warn(plan.selection->reason);
  become(arguments.command, plan.switched());
}

}  // namespace

Command exec_command() {
  return {.name = "exec",
          .aliases = {"run"},
          .operands = "[REQUEST] -- COMMAND...",
          .summary = "Run one command under the selection; needs no hook",
          .options = {libs_option(), python_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .runs_a_command = true,
          .run = run_exec};
}

}  // namespace cudaenv::cli
