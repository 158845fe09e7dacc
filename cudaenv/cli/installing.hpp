#pragma once

#include "cli/commands.hpp"
#include "install/installer.hpp"

namespace cudaenv::cli {

/// Shows what is about to be installed, and asks on the terminal unless it `has_consent`.
install::Caller install_caller(Command& command, const InstallContext& context, bool has_consent,
                               bool prints_results);

}  // namespace cudaenv::cli
