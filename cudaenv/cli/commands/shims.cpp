#include "setup/shims.hpp"
#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Shims : Command {
  std::string given;
  bool remove = false;

  void add_options(CLI::App& app) {
    app.add_option("DIR", given, "where to put them; under CUDAENV_ROOT by default");
    app.add_flag("--remove", remove, "delete them again");
    add_shared(app, {json_flag});
  }

  void run() const {
    const fs::path folder =
        given.empty() ? places.required_root() / "shims" / host_processor() : absolute_path(given);
    if (remove) return setup::remove_shims(folder);
    setup::write_shims(folder);
    json ? print_json({{"path", folder.string()}}) : print_bytes(folder.string() + '\n');
  }
};

const CommandInfo shims_command =
    command<Shims>("shims", "Make a folder of nvcc launchers that follow the pin at each call",
                   "export PATH=\"$(cudaenv shims):$PATH\"");

}  // namespace cudaenv::cli
