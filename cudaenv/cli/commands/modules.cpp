#include "cli/commands.hpp"
#include "setup/module_tree.hpp"

namespace cudaenv::cli {

struct Modules : Command {
  std::string folder;

  void add_options(CLI::App& app) {
    app.add_option("DIR", folder, "the folder for `module use`")->required();
    add_shared(app, {site_flag, json_flag});
  }

  void run() const {
    const fs::path tree = absolute_path(folder);
    const setup::Modules modules = setup::write_modules(tree, site, environment, places);
    if (site) warn_if_closed(tree / modules.begin()->first);
    Json list = Json::array();
    std::vector<Row> rows;
    for (const auto& [name, toolkit] : modules) {
      if (site) warn_if_closed(toolkit.root);
      list.push_back({{"module", name}, {"toolkit", toolkit.name}});
      rows.push_back({{name}, {toolkit.name}});
    }
    json ? print_json({{"modules", list}}) : print_table(rows);
    warn("`module use {}` offers them", dialect::quote_if_needed(tree.string()));
  }
};

const CommandInfo modules_command = command<Modules>(
    "modules", "Write a Lua and a Tcl modulefile for every toolkit", "cudaenv modules ~/modulefiles");

}  // namespace cudaenv::cli
