#include "build/compile.hpp"

#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Compile : Command {
  Strings call;

  void add_options(CLI::App& app) {
    app.add_option("WORD", call, "the launcher, then the compiler's arguments");
  }

  void run() {
    if (call.empty() || !is_file(fs::path(call[0]).parent_path().parent_path() / toolkit::compile_plan_mark))
      throw bad_input("`compile` is for the launchers that `cudaenv build` makes");
    exit_code = build::run_compiler(call[0], {call.begin() + 1, call.end()}, environment);
  }
};

const CommandInfo compile_command = command<Compile>("compile", "Run a compiler for a build");

}  // namespace cudaenv::cli
