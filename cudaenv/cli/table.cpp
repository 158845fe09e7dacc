#include "cli/table.hpp"

#include <array>

#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/help.hpp"
#include "cli/parsing.hpp"

namespace cudaenv::cli {
namespace {

constexpr std::array makers{
    init_command,    scan_command,   add_command,     remove_command, list_command,    use_command,
    local_command,   global_command, current_command, prefix_command, which_command,   exec_command,
    env_command,     verify_command, doctor_command,  why_command,    explain_command, link_command,
    modules_command, shims_command,  kernel_command,  diff_command,   install_command, uninstall_command,
    lock_command,    clean_command,
};

int run_words(Context& context, const Strings& words) {
  const std::string first = words.empty() ? "--help" : words[0];
  const Strings rest(words.begin() + (words.empty() ? 0 : 1), words.end());
  if (first == "hook") return run_hook(context, rest);
  if (first == "complete") return run_completion(context, rest);
  if (first == "launch") return run_launch(context, rest);
  if (is_one_of(first, {"--version", "-V"})) {
    context.console.print("cudaenv " CUDAENV_RELEASE);
    return exit_done;
  }
  const bool wants_help = is_one_of(first, {"--help", "-h", "help"});
  if (wants_help && rest.empty()) {
    context.console.write(overview());
    return exit_done;
  }
  const std::string& name = wants_help ? rest[0] : first;
  const std::optional<Command> command = find_command(name);
  if (!command) throw bad_input(fmt::format("there is no command `{}`", name), suggestion_for(name));
  const Arguments arguments = parse_arguments(*command, wants_help ? Strings{"--help"} : rest);
  if (!arguments.has("help")) return command->run(context, arguments);
  context.console.write(help_for(*command));
  return exit_done;
}

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.reserve(makers.size());
  for (const auto& make : makers) commands.push_back(make());
  return commands;
}

std::optional<Command> find_command(std::string_view name) {
  for (const auto& make : makers) {
    if (Command command = make(); command.name == name || includes(command.aliases, name)) return command;
  }
  return std::nullopt;
}

int dispatch(Context& context, const Strings& words) {
  try {
    return run_words(context, words);
  } catch (const Error& error) {
    context.console.warn(error.one_line());
    return error.exit_code();
  } catch (const std::exception& error) {
    context.console.warn(fmt::format("unexpected failure: {}", error.what()));
    return exit_failed;
  }
}

}  // namespace cudaenv::cli
