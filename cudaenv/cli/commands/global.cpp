#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/registering.hpp"
#include "toolkit/discovery.hpp"

namespace cudaenv::cli {
namespace {

/// The site's default must hold for people who have none of the administrator's own toolkits.
std::optional<selection::Selection> select_at_site(Context& context, const Arguments& arguments,
                                                   const selection::Request& request) {
  const auto select = [&] {
    registry::Registry shared(context.registry.site().installs());
    return selection::Selector(context.environment, context.places, shared, std::nullopt)
        .select({request, selection::Origin::argument}, selection::Scanning::never);
  };
  try {
    return select();
  } catch (const Error&) {
    register_installs(context, arguments, toolkit::discover(context.environment, toolkit::Scope::machine));
  }
  return select();
}

int run_global(Context& context, const Arguments& arguments) {
  const bool site = arguments.has("site");
  const std::string whose = site ? "The site's default" : "Your default";
  if (arguments.has("unset")) {
    if (!arguments.operands.empty()) throw bad_input("--unset takes no request", "give one or the other");
    context.store_to_change(arguments).set_default_request(std::nullopt);
    context.console.print(whose + " is unset");
    return exit_done;
  }
  if (arguments.operands.empty()) {
    const std::optional<std::string> own = site ? std::nullopt : context.registry.user().default_request();
    context.console.print(own ? *own : context.registry.site().default_request().value_or("system"));
    return exit_done;
  }

  const selection::Request request = selection::parse_request(join(arguments.operands, " "));
  const registry::Store store = context.store_to_change(arguments);
  std::optional<selection::Selection> selection;
  if (request.type != selection::Request::Type::automatic)
    selection =
        site ? select_at_site(context, arguments, request) : SwitchPlan::select(context, arguments).selection;
  store.set_default_request(request.text());
  context.console.print(fmt::format("{} is {}{}", whose, request.text(),
                                    selection ? ": " + headline(selection->toolkit(), context.places) : ""));
  return exit_done;
}

}  // namespace

Command global_command() {
  return {.name = "global",
          .aliases = {"default"},
          .operands = "[REQUEST]",
          .summary = "Set the default for where nothing is pinned",
          .options = {{"unset", "", "have no default"}, site_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_global};
}

}  // namespace cudaenv::cli
