#include "base/process.hpp"
#include "cli/commands.hpp"
#include "setup/shims.hpp"

namespace cudaenv::cli {

struct Launch : Command {
  Strings call;

  void add_options(CLI::App& app) { app.add_option("WORD", call, "the launcher, the tool, its arguments"); }

  void run() {
    if (call.size() < 2) throw bad_input("`launch` is for the launchers that `cudaenv shims` makes");
    const SwitchPlan plan = plan_to(Depth::activate);
    const Environment switched = plan.switched();
    const std::string tool = name_of(call[1]);
    for (const fs::path& folder :
         plan.selection ? Paths{plan.activation.home / "bin"} : switched.folders("PATH")) {
      call[1] = (folder / tool).string();
      if (is_program(call[1]) && !setup::is_shim(call[1])) become({call.begin() + 1, call.end()}, switched);
    }
    throw Error(
        plan.selection ? plan.selection->toolkit().name + plan.choice.source(places) + " has no " + tool
                       : "no CUDA is selected here, and there is no other " + tool + " on PATH",
        "`cudaenv local VERSION` or `cudaenv global VERSION` chooses a toolkit", Error::Kind::not_found);
  }
};

const CommandInfo launch_command = command<Launch>("launch", "Run the tool that a shim stands for");

}  // namespace cudaenv::cli
