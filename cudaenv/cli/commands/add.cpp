#include "cli/commands.hpp"
#include "registry/names.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::cli {

struct Add : Command {
  std::string path;
  std::string name;

  void add_options(CLI::App& app) {
    app.add_option("PATH", path, "its folder, or its nvcc")->required()->check(CLI::ExistingPath);
    app.add_option("--name", name, "call it this")->option_text("NAME")->each(registry::check_name);
    add_shared(app, {site_flag, json_flag});
  }

  Error nothing_found() const {
    if (is_file(real_path(path) / toolkit::view_mark))
      return bad_input(path + " is one of cudaenv's views", "its toolkit is in `cudaenv list` already");
    return bad_input(fmt::format("there is no CUDA toolkit, {} at {}", toolkit::addon_titles(), path),
                     "give the folder that holds bin/nvcc or the libraries, or try `cudaenv scan " +
                         dialect::quote_if_needed(path) + '`');
  }

  /// The first install gets the name.
  void store_named(std::vector<Install>& installs) const {
    const std::vector<Install> shared = registry.site().installs();
    store_to_change().update([&](std::vector<Install>& entries) {
      for (Install& install : installs) install = registry::merge_into(entries, install, shared).install;
      const auto holder = std::ranges::find(entries, name, &Install::name);
      if (holder != entries.end() && holder->name != installs[0].name)
        throw bad_input(fmt::format("the name {} belongs to {}", name, holder->root),
                        "choose another, or `cudaenv remove " + name + "` first");
      std::ranges::find(entries, installs[0].name, &Install::name)->name = name;
      installs[0].name = name;
    });
  }

  void run() {
    std::vector<Install> installs = toolkit::read_installs_around(path);
    if (installs.empty()) throw nothing_found();
    // Any toolkit may take an add-on that was added on its own.
    for (Install& install : installs) install.on_its_own = !install.is_toolkit();
    std::stable_partition(installs.begin(), installs.end(), std::mem_fn(&Install::is_toolkit));
    if (name.empty()) {
      std::ranges::transform(record(installs), installs.begin(), &Merged::install);
    } else {
      store_named(installs);
    }
    json ? print_json(json_of(installs)) : print_installs(installs, places);
  }
};

const CommandInfo add_command =
    command<Add>("add", "Register one toolkit, environment or add-on", "cudaenv add /opt/cuda-12.4",
                 "cudaenv add ~/miniforge3/envs/ai --name ai");

}  // namespace cudaenv::cli
