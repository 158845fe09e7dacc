#pragma once

#include "cli/command.hpp"

namespace cudaenv::cli {

// One file in commands/ defines each of these.
extern const CommandInfo use_command, local_command, global_command, current_command, list_command,
    exec_command, env_command, prefix_command, which_command, scan_command, add_command, remove_command,
    install_command, uninstall_command, lock_command, clean_command, verify_command, doctor_command,
    explain_command, why_command, diff_command, init_command, link_command, modules_command, shims_command,
    kernel_command, complete_command, launch_command, build_command, inspect_command, compile_command;

/// In the order of `--help`. Those with no heading are for shells and shims to call.
inline std::vector<std::pair<const char*, std::vector<CommandInfo>>> commands_by_task() {
  return {
      {"Switch", {use_command, local_command, global_command, current_command, list_command}},
      {"Run and build",
       {exec_command, build_command, inspect_command, env_command, prefix_command, which_command}},
      {"Get toolkits",
       {scan_command, add_command, remove_command, install_command, uninstall_command, lock_command,
        clean_command}},
      {"Find faults", {verify_command, doctor_command, explain_command, why_command, diff_command}},
      {"Set up", {init_command, link_command, modules_command, shims_command, kernel_command}},
      {"", {complete_command, launch_command, compile_command}},
  };
}

/// Every command as a subcommand. To keep start-up quick, only the one called `name` gets its options.
struct CommandTree {
  CommandTree(const Context& context, const std::string& name);

  CLI::App app{"Switch between CUDA toolkits, and prove the switch", "cudaenv"};
  CLI::App* chosen = nullptr;
  Action run;
};

}  // namespace cudaenv::cli
