#include "base/writing.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "selection/pin.hpp"

namespace cudaenv::cli {
namespace {

int run_local(Context& context, const Arguments& arguments) {
  const fs::path here = selection::shell_folder(context.environment);
  if (!same_file(here, ".")) throw Error("this folder has been deleted", "change to one that exists");
  const fs::path file = here / selection::pin_name;
  if (is_folder(file) && !is_link(file))
    throw Error(fmt::format("{} is a folder", file), "move it away first");
  if (arguments.has("unset")) {
    if (!arguments.operands.empty()) throw bad_input("--unset takes no request", "give one or the other");
    const bool existed = is_present(file);
    remove_tree(file);
    context.console.print(
        fmt::format("{}{}", existed ? "Removed " : "There is no ", context.places.show(file)));
    return exit_done;
  }
  if (arguments.operands.empty()) {
    const fs::path nearest = selection::find_pin(here);
    if (nearest.empty())
      throw Error("there is no .cuda-version here or above", "`cudaenv local VERSION` writes one");
    context.console.print(selection::read_pin(nearest).text());
    return exit_done;
  }

  const selection::Request request = selection::parse_request(join(arguments.operands, " "));
  std::string meaning;
  // `auto` is about whichever environment is active later.
  if (!arguments.has("force") && request.type != selection::Request::Type::automatic) {
    try {
      const SwitchPlan plan = SwitchPlan::select(context, arguments);
      if (plan.selection) meaning = ": " + headline(plan.selection->toolkit(), context.places);
    } catch (const Error& error) {
      throw Error(error.what(), error.next_step() + "; --force pins it anyway", error.kind());
    }
  }
  selection::write_pin(file, request);
  context.console.print(fmt::format("Pinned {} in {}{}", request.text(), context.places.show(file), meaning));
  return exit_done;
}

}  // namespace

Command local_command() {
  return {.name = "local",
          .aliases = {"pin"},
          .operands = "[REQUEST]",
          .summary = "Pin this folder's version in .cuda-version",
          .options = {{"unset", "", "remove this folder's pin"},
                      {"force", "", "pin a version that is not installed yet"}},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_local};
}

}  // namespace cudaenv::cli
