#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/registering.hpp"
#include "registry/names.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv {
namespace {

/// Gives the first install the name, and lets any toolkit take an add-on that was added on its own.
std::vector<Install> store_named(const Store& store, const std::vector<Install>& found,
                                 const std::string& name, const std::vector<Install>& others) {
  std::vector<Install> stored;
  store.update([&](std::vector<Install>& entries) {
    for (const Install& install : found) stored.push_back(merge_into(entries, install, others).install);
    const auto holder = std::ranges::find(entries, name, &Install::name);
    if (holder != entries.end() && holder->name != stored[0].name) {
      throw bad_input(cat("the name ", name, " belongs to ", holder->root),
                      cat("choose another, or `cudaenv remove ", name, "` first"));
    }
    std::ranges::find(entries, stored[0].name, &Install::name)->name = name;
    stored[0].name = name;
  });
  return stored;
}

int run_add(Context& context, const Arguments& arguments) {
  const std::string& path = arguments.operands[0];
  if (arguments.has("name")) check_name(arguments.get("name"));
  if (real_path(path).empty()) throw bad_input(cat("there is nothing at ", path), "check the path");
  std::vector<Install> found = read_installs_around(path);
  if (found.empty()) {
    if (is_file(real_path(path) / view_mark))
      throw bad_input(cat(path, " is one of cudaenv's views"), "its toolkit is in `cudaenv list` already");
    throw bad_input(cat("there is no CUDA toolkit, cuDNN or NCCL at ", path),
                    cat("give the folder that holds bin/nvcc or the libraries, or try `cudaenv scan ",
                        quote_if_needed(path), '`'));
  }
  for (Install& install : found) install.on_its_own = !install.is_toolkit();
  std::stable_partition(found.begin(), found.end(),
                        [](const Install& install) { return install.is_toolkit(); });

  std::vector<Install> installs;
  if (arguments.has("name")) {
    installs = store_named(context.store_to_change(arguments), found, arguments.get("name"),
                           context.registry.site().installs());
  } else {
    for (const Merged& merged : register_installs(context, arguments, found))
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

}  // namespace cudaenv
