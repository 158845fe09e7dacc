#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/registering.hpp"
#include "registry/names.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::cli {
namespace {

/// Gives the first install the name, and lets any toolkit take an add-on that was added on its own.
std::vector<toolkit::Install> store_named(const registry::Store& store,
                                          const std::vector<toolkit::Install>& found, const std::string& name,
                                          const std::vector<toolkit::Install>& others) {
  std::vector<toolkit::Install> stored;
  store.update([&](std::vector<toolkit::Install>& entries) {
    for (const toolkit::Install& install : found)
      stored.push_back(registry::merge_into(entries, install, others).install);
    const auto holder = std::ranges::find(entries, name, &toolkit::Install::name);
    if (holder != entries.end() && holder->name != stored[0].name) {
      throw bad_input(fmt::format("the name {} belongs to {}", name, holder->root),
                      fmt::format("choose another, or `cudaenv remove {}` first", name));
    }
    std::ranges::find(entries, stored[0].name, &toolkit::Install::name)->name = name;
    stored[0].name = name;
  });
  return stored;
}

int run_add(Context& context, const Arguments& arguments) {
  const std::string& path = arguments.operands[0];
  if (arguments.has("name")) registry::check_name(arguments.get("name"));
  if (real_path(path).empty()) throw bad_input(fmt::format("there is nothing at {}", path), "check the path");
  std::vector<toolkit::Install> found = toolkit::read_installs_around(path);
  if (found.empty()) {
    if (is_file(real_path(path) / toolkit::view_mark))
      throw bad_input(fmt::format("{} is one of cudaenv's views", path),
                      "its toolkit is in `cudaenv list` already");
    throw bad_input(
        fmt::format("there is no CUDA toolkit, cuDNN or NCCL at {}", path),
        fmt::format("give the folder that holds bin/nvcc or the libraries, or try `cudaenv scan {}`",
                    dialect::quote_if_needed(path)));
  }
  for (toolkit::Install& install : found) install.on_its_own = !install.is_toolkit();
  std::stable_partition(found.begin(), found.end(),
                        [](const toolkit::Install& install) { return install.is_toolkit(); });

  std::vector<toolkit::Install> installs;
  if (arguments.has("name")) {
    installs = store_named(context.store_to_change(arguments), found, arguments.get("name"),
                           context.registry.site().installs());
  } else {
    for (const registry::Merged& merged : register_installs(context, arguments, found))
      installs.push_back(merged.install);
  }
  arguments.has("json") ? context.console.print_json(json_of(installs)) : print_installs(context, installs);
  return exit_done;
}

}  // namespace

Command add_command() {
  return {.name = "add",
          .operands = "PATH",
          .summary = "Register one toolkit, environment, cuDNN or NCCL",
          .options = {{"name", "NAME", "call it this"}, site_option(), json_option()},
          .completes = Completes::folders,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_add};
}

}  // namespace cudaenv::cli
