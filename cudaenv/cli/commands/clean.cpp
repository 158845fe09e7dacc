#include "base/writing.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "view/store.hpp"

namespace cudaenv {
namespace {

int run_clean(Context& context, const Arguments& arguments) {
  context.places.required_root();
  Strings removed;
  for (const fs::path& view : abandoned_views(context.places)) {
    remove_tree(view);
    removed.push_back(view.string());
  }
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"removed", Value::list_of(removed)}}));
    return exit_done;
  }
  for (const std::string& path : removed) context.console.print("Removed " + context.places.show(path));
  if (removed.empty()) context.console.print("There is nothing to free");
  return exit_done;
}

}  // namespace

Command clean_command() {
  return {.name = "clean",
          .summary = "Free the views whose toolkit is gone",
          .options = {json_option()},
          .run = run_clean};
}

}  // namespace cudaenv
