#include "cli/commands.hpp"
#include "cli/context.hpp"

namespace cudaenv::cli {
namespace {

int run_remove(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  fs::path root;
  context.store_to_change(arguments).update([&](std::vector<toolkit::Install>& entries) {
    const auto entry = std::ranges::find(entries, name, &toolkit::Install::name);
    if (entry == entries.end()) return;
    root = entry->root;
    entries.erase(entry);
  });
  if (root.empty()) {
    const std::vector<toolkit::Install> shared = context.registry.site().installs();
    if (std::ranges::find(shared, name, &toolkit::Install::name) != shared.end()) {
      throw Error(fmt::format("{} is the site's", name),
                  fmt::format("an administrator can run `cudaenv remove --site {}`", name));
    }
    throw Error(fmt::format("nothing is registered as `{}`", name), "`cudaenv list` shows the names");
  }
  context.console.print(
      fmt::format("Forgot {}; its files in {} are untouched", name, context.places.show(root)));
  return exit_done;
}

}  // namespace

Command remove_command() {
  return {.name = "remove",
          .operands = "NAME",
          .summary = "Forget a toolkit or add-on, without deleting any of it",
          .options = {site_option()},
          .completes = Completes::names,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_remove};
}

}  // namespace cudaenv::cli
