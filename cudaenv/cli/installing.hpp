#pragma once

// What `install`, `lock` and `list --remote` share.

#include "cli/command.hpp"
#include "cli/context.hpp"
#include "install/planner.hpp"
#include "selection/request.hpp"

namespace cudaenv::cli {

inline Option from_option() { return {"from", "nvidia|conda|pip", "only this source"}; }
inline Option mirror_option() { return {"mirror", "URL", "a server or folder that stands in for NVIDIA's"}; }
inline Option profile_option() {
  return {"profile", "minimal|default|full", "nvcc and cudart; the math libraries too; the tools too"};
}

install::InstallContext install_context_for(const Context& context, const Arguments& arguments);
install::Planner planner_for(const install::InstallContext& install_context, const Arguments& arguments);

/// The toolkit that a request asks for. `auto` is settled here, which may add cuDNN to the request.
install::Requirement toolkit_wanted(selection::Request& request, const Context& context,
                                    const Arguments& arguments);
/// A request's add-ons, for a toolkit of this release.
std::vector<install::Requirement> addons_wanted(const selection::Request& request, const Version& release);

/// Shows the packages, sizes and licences. Returns once they are accepted, by `--yes` or on the terminal.
void get_consent(const Context& context, const Arguments& arguments,
                 const install::InstallContext& install_context, const std::vector<install::Step>& steps);

}  // namespace cudaenv::cli
