#include "cli/commands.hpp"
#include "cli/context.hpp"

namespace cudaenv {
namespace {

int run_remove(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  fs::path root;
  context.store_to_change(arguments).update([&](std::vector<Install>& entries) {
    const auto entry = std::ranges::find(entries, name, &Install::name);
    if (entry == entries.end()) return;
    root = entry->root;
    entries.erase(entry);
  });
  if (root.empty()) {
    const std::vector<Install> shared = context.registry.site().installs();
    if (std::ranges::find(shared, name, &Install::name) != shared.end()) {
      throw Error(cat(name, " is the site's"),
                  cat("an administrator can run `cudaenv remove --site ", name, '`'));
    }
    throw Error(cat("nothing is registered as `", name, '`'), "`cudaenv list` shows the names");
  }
  context.console.print(cat("Forgot ", name, "; its files in ", context.places.show(root), " are untouched"));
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

}  // namespace cudaenv
