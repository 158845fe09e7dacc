#pragma once

// One file in commands/ defines each of these.

#include "cli/command.hpp"

namespace cudaenv::cli {

Command init_command();
Command scan_command();
Command add_command();
Command remove_command();
Command list_command();
Command use_command();
Command local_command();
Command global_command();
Command current_command();
Command prefix_command();
Command which_command();
Command exec_command();
Command env_command();
Command verify_command();
Command doctor_command();
Command why_command();
Command explain_command();
Command link_command();
Command modules_command();
Command shims_command();
Command kernel_command();
Command diff_command();
Command install_command();
Command uninstall_command();
Command lock_command();
Command clean_command();

}  // namespace cudaenv::cli
