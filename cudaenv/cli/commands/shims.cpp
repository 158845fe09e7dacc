#include "setup/shims.hpp"
#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Shims : Command {
  fs::path folder;
  bool remove = false;

  void add_options(CLI::App& app) {
    app.add_option("DIR", "where to put them; under CUDAENV_ROOT by default")
        ->each([this](const std::string& word) { folder = absolute_path(word); });
    app.add_flag("--remove", remove, "delete them again");
    add_shared(app, {json_flag});
  }

  void run() {
    if (folder.empty()) folder = places.required_root() / "shims" / host_processor();
    if (remove) return setup::remove_shims(folder);
    setup::write_shims(folder);
    json ? print_json({{"path", folder.string()}}) : print_bytes(folder.string() + '\n');
  }
};

const CommandInfo shims_command =
    command<Shims>("shims", "Make a folder of nvcc launchers that follow the pin at each call",
                   "export PATH=\"$(cudaenv shims):$PATH\"");

}  // namespace cudaenv::cli
