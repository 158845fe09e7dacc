#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Remove : Command {
  std::string name;

  void add_options(CLI::App& app) {
    app.add_option("NAME", name, "as `cudaenv list` shows it")->required();
    add_shared(app, {site_flag});
  }

  void run() const {
    fs::path root;
    store_to_change().update([&](std::vector<Install>& entries) {
      const auto entry = std::ranges::find(entries, name, &Install::name);
      if (entry == entries.end()) return;
      root = entry->root;
      entries.erase(entry);
    });
    if (root.empty() && std::ranges::count(registry.site().installs(), name, &Install::name) != 0)
      throw Error(name + " is the site's", "an administrator can run `cudaenv remove --site " + name + '`');
    if (root.empty())
      throw Error("nothing is registered as `" + name + '`', "`cudaenv list` shows the names");
    print("Forgot {}; its files in {} are untouched", name, places.show(root));
  }
};

const CommandInfo remove_command = command<Remove>(
    "remove", "Forget a toolkit or add-on, without deleting any of it", "cudaenv remove conda-12.4-ai");

}  // namespace cudaenv::cli
