#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/uninstalling.hpp"
#include "install/kept_downloads.hpp"
#include "install/managed.hpp"
#include "install/sizes.hpp"
#include "view/store.hpp"
#include "view/toolkit_view.hpp"

namespace cudaenv::cli {
namespace {

int run_clean(Context& context, const Arguments& arguments) {
  const registry::Store store = context.store_to_change(arguments);
  const fs::path& state = store.folder();
  Strings removed;
  long long freed = 0;
  const auto remove_each = [&](const Paths& paths, const std::function<void(const fs::path&)>& remove) {
    for (const fs::path& path : paths) {
      long long bytes = install::space_held_by(path);
      remove(path);
      bytes -= install::space_held_by(path);
      removed.push_back(path.string());
      freed += bytes;
      if (!arguments.has("json"))
        context.console.print(
            fmt::format("Removed {} ({})", context.places.show(path), install::size_text(bytes)));
    }
  };
  // Taking the lock makes files, so a folder that holds nothing of cudaenv's is left without one.
  const install::ManagedInstalls managed(state);
  if (!managed.leftovers().empty() || !managed.being_removed().empty() ||
      !install::downloads_by_name(state).empty()) {
    const FileLock lock = managed.lock([&](const std::string& line) { context.console.warn(line); });
    remove_each(managed.leftovers(), remove_tree);
    remove_each(install::own_downloads(state, context.environment), remove_tree);
    remove_each(managed.being_removed(), [&](const fs::path& root) { uninstall_tree(store, root); });
  }
  for (const fs::path& view : arguments.has("site") ? Paths() : view::abandoned_views(context.places)) {
    if (const fs::path added = view::file_added_to(view); !added.empty()) {
      context.console.warn(fmt::format("kept {}, since cudaenv did not put {} there",
                                       context.places.show(view), context.places.show(added)));
    } else {
      remove_each({view}, remove_tree);
    }
  }
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"removed", Value::list_of(removed)}, {"freed", freed}}));
  } else {
    context.console.print(removed.empty() ? "There is nothing to free"
                                          : "Freed " + install::size_text(freed));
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

}  // namespace cudaenv::cli
