#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "view/toolkit_view.hpp"

namespace cudaenv::cli {
namespace {

int run_prefix(Context& context, const Arguments& arguments) {
  const SwitchPlan plan = SwitchPlan::select(context, arguments);
  if (!plan.selection)
    throw Error("no CUDA is selected" + plan.choice.source(context.places),
                "name one, as in `cudaenv prefix 12.4`");
  const fs::path home = view::home_of(plan.selection->combination, context.places);
  if (arguments.has("json")) {
    context.console.print_json(
        Value::table({{"prefix", home.string()}, {"selected", json_of(plan.selection)}}));
  } else {
    context.console.write(home.string() + '\n');
  }
  return exit_done;
}

}  // namespace

Command prefix_command() {
  return {.name = "prefix",
          .operands = "[REQUEST]",
          .summary = "Print the selection's CUDA_HOME",
          .options = {python_option(), json_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_prefix};
}

}  // namespace cudaenv::cli
