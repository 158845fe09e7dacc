#include "cli/commands.hpp"
#include "view/toolkit_view.hpp"

namespace cudaenv::cli {

struct Prefix : Command {
  void add_options(CLI::App& app) { add_shared(app, {request_operand, python_option, json_flag}); }

  void run() {
    const SwitchPlan plan = plan_to(Depth::select);
    if (!plan.selection)
      throw Error("no CUDA is selected" + plan.choice.source(places),
                  "name one, as in `cudaenv prefix 12.4`");
    const std::string home = view::home_of(plan.selection->combination, places).string();
    json ? print_json({{"prefix", home}, {"selected", json_of(plan.selection)}}) : print_bytes(home + '\n');
  }
};

const CommandInfo prefix_command =
    command<Prefix>("prefix", "Print a toolkit's CUDA_HOME", "make CUDA_HOME=\"$(cudaenv prefix 12.4)\"");

}  // namespace cudaenv::cli
