#include "cli/installing.hpp"

namespace cudaenv::cli {

struct InstallCommand : Command {
  bool yes = false;

  void add_options(CLI::App& app) {
    app.add_option("FILE|REQUEST", request, "or add-ons alone, or `gcc`; by default, what the project pins");
    add_shared(app,
               {from_option, mirror_option, profile_option, gpu_option, python_option, site_flag, json_flag});
    app.add_flag("--yes", yes, "accept the licence without being asked");
  }

  void run() {
    const InstallContext context = install_context(store_to_change().folder());
    const install::Caller caller = install_caller(*this, context, yes, !json);
    const std::vector<Install> installed =
        install_named(request, {source, profile, python()}, context, caller);
    if (json) print_json(json_of(installed));
  }
};

const CommandInfo install_command = command<InstallCommand>(
    "install", "Install a toolkit, an add-on or a host compiler, without root", "cudaenv install 12.4",
    "cudaenv install 11.8 gcc --from conda --yes", "cudaenv install ./cuda_10.2.89_440.33.01_linux.run");

}  // namespace cudaenv::cli
