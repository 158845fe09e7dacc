#include "cli/commands.hpp"
#include "setup/rc_file.hpp"

namespace cudaenv::cli {

struct Init : Command {
  std::string name{to_string(dialect::calling_shell(environment))};
  bool install = false;
  bool uninstall = false;

  void add_options(CLI::App& app) {
    app.add_option("SHELL", name, "the calling shell by default")
        ->option_text(join(dialect::shell_names(), "|"));
    CLI::Option* adds = app.add_flag("--install", install, "add one marked block to the shell's rc file");
    app.add_flag("--uninstall", uninstall, "take that block out again")->excludes(adds);
  }

  void run() const {
    const std::optional<dialect::Shell> shell = dialect::shell_named(name);
    if (!shell)
      throw bad_input("there is no hook for `" + name + '`',
                      "choose among " + join(dialect::shell_names(), ", "));
    if (!install && !uninstall) return print_bytes(setup::startup_code(*shell, places));
    const fs::path file = setup::rc_file_of(*shell, environment, places);
    const std::string shown = places.show(file);
    if (uninstall)
      return print((setup::uninstall_block(file) ? "Took the hook out of " : "There is no hook in ") + shown);
    print(setup::install_block(file, *shell) ? "Added the hook to " + shown + "; new shells will have it"
                                             : "The hook is already in " + shown);
  }
};

const CommandInfo init_command = command<Init>("init", "Print the hook that lets cudaenv switch your shell",
                                               "eval \"$(cudaenv init)\"", "cudaenv init --install");

}  // namespace cudaenv::cli
