#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "install/shelf.hpp"
#include "install/sizes.hpp"
#include "view/store.hpp"

namespace cudaenv {
namespace {

int run_clean(Context& context, const Arguments& arguments) {
  const fs::path state = context.store_to_change(arguments).folder();
  Strings removed;
  long long freed = 0;
  const auto remove_each = [&](const Paths& paths) {
    for (const fs::path& path : paths) {
      const long long bytes = space_held_by(path);
      remove_tree(path);
      removed.push_back(path.string());
      freed += bytes;
      if (!arguments.has("json"))
        context.console.print(cat("Removed ", context.places.show(path), " (", size_text(bytes), ')'));
    }
  };
  if (!first_existing(state, {"installs", "downloads"}).empty()) {
    const Shelf shelf(state);
    const FileLock lock = shelf.lock([&](const std::string& line) { context.console.warn(line); });
    remove_each(shelf.leftovers());
    remove_each(shelf.downloads());
  }
  if (!arguments.has("site")) remove_each(abandoned_views(context.places));
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"removed", Value::list_of(removed)}, {"freed", freed}}));
  } else {
    context.console.print(removed.empty() ? "There is nothing to free" : "Freed " + size_text(freed));
  }
  return exit_done;
}

}  // namespace

Command clean_command() {
  return {.name = "clean",
          .summary = "Free downloads, unfinished installs and the views whose toolkit is gone",
          .options = {site_option(), json_option()},
          .run = run_clean};
}

}  // namespace cudaenv
