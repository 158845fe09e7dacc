#include "cli/commands.hpp"
#include "cli/switch_plan.hpp"
#include "loader/search.hpp"
#include "toolkit/catalogue.hpp"
#include "view/toolkit_view.hpp"

namespace cudaenv::cli {
namespace {

std::string library_file_for(const std::string& name) {
  if (const toolkit::LibraryInfo* library = toolkit::library_info(lower(name)))
    return fmt::format("{}.so", library->stem);
  if (toolkit::is_shared_library(name) || name.ends_with(".a")) return name;
  return fmt::format("{}{}.so", name.starts_with("lib") ? "" : "lib", name);
}

int run_which(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  if (contains(name, "/") || is_one_of(name, {"", ".", ".."}))
    throw bad_input(fmt::format("`{}` is not a file's name", name),
                    "give one such as nvcc, cudnn or cudnn.h");
  const SwitchPlan plan = SwitchPlan::select(context, {});
  fs::path path;
  if (plan.selection) {
    const toolkit::Install& toolkit = plan.selection->toolkit();
    if (name != "nvcc" || toolkit.has("nvcc")) {
      path = first_existing(view::home_of(plan.selection->combination, context.places),
                            {"bin/" + name, "nvvm/bin/" + name, "lib64/" + library_file_for(name),
                             "extras/CUPTI/lib64/" + library_file_for(name), "include/" + name});
    }
    if (path.empty())
      throw Error(fmt::format("{}{} has no {}", toolkit.name, plan.choice.source(context.places), name),
                  "`cudaenv list` shows what each toolkit has");
  } else {
    path = context.environment.find_typed_program(name);
    if (path.empty()) path = loader::LibrarySearch(context.environment).find(library_file_for(name));
    if (path.empty())
      throw Error(fmt::format("no CUDA is selected, and the system has no {}", name),
                  "`cudaenv use VERSION` selects one");
  }
  if (arguments.has("json")) {
    context.console.print_json(
        Value::table({{"name", name}, {"path", real_path(path).string()}, {"found_at", path.string()}}));
  } else {
    context.console.write(path.string() + '\n');
  }
  return exit_done;
}

}  // namespace

Command which_command() {
  return {.name = "which",
          .operands = "TOOL-OR-LIBRARY",
          .summary = "Print the path of one of the selection's files",
          .options = {json_option()},
          .completes = Completes::tools,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_which};
}

}  // namespace cudaenv::cli
