#include "cli/commands.hpp"
#include "install/removal.hpp"
#include "install/sizes.hpp"

namespace cudaenv::cli {

struct Clean : Command {
  void add_options(CLI::App& app) { add_shared(app, {site_flag, json_flag}); }

  void run() const {
    Strings paths;
    long long freed = 0;
    install::clean(store_to_change().folder(), environment, places, say, [&](const install::Removed& one) {
      paths.push_back(one.name);
      freed += one.freed;
      if (!json) print("Removed {} ({})", places.show(one.name), install::size_text(one.freed));
    });
    json ? print_json({{"removed", paths}, {"freed", freed}})
         : print(paths.empty() ? "There is nothing to free" : "Freed " + install::size_text(freed));
  }
};

const CommandInfo clean_command = command<Clean>(
    "clean", "Free downloads, unfinished installs and the views whose toolkit is gone", "cudaenv clean");

}  // namespace cudaenv::cli
