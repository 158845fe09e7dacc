#include "base/encoding.hpp"
#include "cli/commands.hpp"
#include "toolkit/discovery.hpp"

namespace cudaenv::cli {

struct Scan : Command {
  Strings folders;

  void add_options(CLI::App& app) {
    app.add_option("DIR", folders, "look only under these")->check(CLI::ExistingDirectory);
    add_shared(app, {site_flag, json_flag});
  }

  void run() {
    std::vector<Install> found;
    if (folders.empty()) found = discover(environment, site ? toolkit::Scope::machine : toolkit::Scope::user);
    for (const std::string& folder : folders) append(found, toolkit::discover_under(folder));
    std::erase_if(found, [&](const Install& install) {
      if (is_utf8(install.root.string())) return false;
      warn("passed over {}, since its path is not UTF-8", install.root);
      return true;
    });
    std::vector<Install> installs;
    int new_ones = 0;
    for (const auto& [install, is_new] : record(found)) {
      if (std::ranges::count(installs, install.name, &Install::name) == 0) installs.push_back(install);
      new_ones += is_new ? 1 : 0;
    }
    if (json) return print_json(json_of(installs));
    if (installs.empty())
      return print(
          "No CUDA found. `cudaenv add PATH` registers one that is elsewhere; `cudaenv install VERSION` gets "
          "one.");
    print_installs(installs, places);
    print("Found {}, {} of them new.", installs.size(), new_ones);
  }
};

const CommandInfo scan_command = command<Scan>("scan", "Find and register the toolkits on this machine",
                                               "cudaenv scan", "cudaenv scan /opt ~/envs");

}  // namespace cudaenv::cli
