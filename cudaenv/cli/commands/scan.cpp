#include "base/encoding.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/registering.hpp"
#include "toolkit/discovery.hpp"

namespace cudaenv::cli {
namespace {

std::vector<toolkit::Install> find_installs(const Context& context, const Arguments& arguments) {
  if (arguments.operands.empty())
    return toolkit::discover(context.environment,
                             arguments.has("site") ? toolkit::Scope::machine : toolkit::Scope::user);
  std::vector<toolkit::Install> found;
  for (const std::string& folder : arguments.operands) {
    if (!is_folder(folder)) throw bad_input(fmt::format("there is no folder {}", folder), "check the path");
    append(found, toolkit::discover_under(folder));
  }
  return found;
}

int run_scan(Context& context, const Arguments& arguments) {
  std::vector<toolkit::Install> found = find_installs(context, arguments);
  std::erase_if(found, [&](const toolkit::Install& install) {
    if (is_utf8(install.root.string())) return false;
    context.console.warn(fmt::format("passed over {}, since its path is not UTF-8", install.root));
    return true;
  });
  std::vector<toolkit::Install> installs;
  int new_ones = 0;
  for (const registry::Merged& merged : register_installs(context, arguments, found)) {
    if (std::ranges::find(installs, merged.install.name, &toolkit::Install::name) == installs.end())
      installs.push_back(merged.install);
    new_ones += merged.is_new ? 1 : 0;
  }
  if (arguments.has("json")) {
    context.console.print_json(json_of(installs));
  } else if (installs.empty()) {
    context.console.print(
        "No CUDA found. `cudaenv add PATH` registers one that is elsewhere; `cudaenv install VERSION` gets "
        "one.");
  } else {
    print_installs(context, installs);
    context.console.print(fmt::format("Found {}, {} of them new.", installs.size(), new_ones));
  }
  return exit_done;
}

}  // namespace

Command scan_command() {
  return {.name = "scan",
          .operands = "[DIR...]",
          .summary = "Register the toolkits in the usual places, or under each DIR",
          .options = {site_option(), json_option()},
          .completes = Completes::folders,
          .most_operands = any_number,
          .run = run_scan};
}

}  // namespace cudaenv::cli
