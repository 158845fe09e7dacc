#include "base/embedded.hpp"
#include "base/writing.hpp"
#include "cli/calling_shell.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/rc_file.hpp"

namespace cudaenv::cli {
namespace {

/// tcsh has no functions, and its aliases cannot loop, so its hook is a file that all its shells source.
std::string tcsh_starter(const Places& places) {
  const std::string_view script = embedded_file("shell/hook.tcsh");
  const fs::path file = places.cache("hooks") / fmt::format("{}.tcsh", digest(script));
  if (read_or_empty(file) != script) write_atomically(file, script);
  return dialect::assign(dialect::Shell::tcsh, "_cudaenv_script", file.string()) +
         "source $_cudaenv_script:q init;\n";
}

int run_init(Context& context, const Arguments& arguments) {
  const std::optional<dialect::Shell> named = arguments.operands.empty()
                                                  ? calling_shell(context.environment)
                                                  : dialect::shell_named(arguments.operands[0]);
  if (!named)
    throw bad_input(fmt::format("there is no hook for `{}`", arguments.operands[0]),
                    "choose bash, zsh, fish or tcsh");
  const dialect::Shell shell = *named;
  if (arguments.has("install") && arguments.has("uninstall"))
    throw bad_input("--install and --uninstall are opposites", "give one");

  if (arguments.has("install") || arguments.has("uninstall")) {
    const fs::path file = rc_file_of(shell, context.environment);
    const std::string shown = context.places.show(file);
    if (arguments.has("uninstall")) {
      context.console.print(uninstall_block(file) ? "Took the hook out of " + shown
                                                  : "There is no hook in " + shown);
    } else {
      context.console.print(install_block(file, shell)
                                ? fmt::format("Added the hook to {}; new shells will have it", shown)
                                : "The hook is already in " + shown);
    }
    return exit_done;
  }
  const std::string program = dialect::assign(shell, "_cudaenv_bin", this_program().string());
  if (shell == dialect::Shell::tcsh) {
    context.console.write(program + tcsh_starter(context.places));
  } else {
    context.console.write(fmt::format("{}{}{}", program,
                                      embedded_file(fmt::format("completions/cudaenv.{}", to_string(shell))),
                                      embedded_file(fmt::format("shell/hook.{}", to_string(shell)))));
  }
  return exit_done;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .operands = "[bash|zsh|fish|tcsh]",
          .summary = "Print the shell's hook, for `eval \"$(cudaenv init)\"`",
          .options = {{"install", "", "add one marked block to the shell's rc file"},
                      {"uninstall", "", "take that block out again"}},
          .completes = Completes::shells,
          .most_operands = 1,
          .run = run_init};
}

}  // namespace cudaenv::cli
