#include "cli/commands.hpp"
#include "toolkit/discovery.hpp"

namespace cudaenv::cli {

struct Global : Command {
  bool unset = false;

  void add_options(CLI::App& app) {
    add_shared(app, {request_operand, site_flag});
    app.add_flag("--unset", unset, "have no default")->excludes("REQUEST");
  }

  /// The site's default must hold for people who have none of the administrator's own toolkits.
  std::optional<Selection> select_at_site(const Request& wanted) {
    const auto attempt = [&] {
      registry::Registry shared(registry.site().installs());
      return selection::Selector(environment, places, shared, std::nullopt)
          .select({wanted, Origin::argument}, Scanning::never);
    };
    try {
      return attempt();
    } catch (const Error&) {
      record(discover(environment, toolkit::Scope::machine));
    }
    return attempt();
  }

  void run() {
    const char* whose = site ? "The site's" : "Your";
    if (unset) {
      store_to_change().set_default_request(std::nullopt);
      return print("{} default is unset", whose);
    }
    if (request.empty()) {
      const std::optional<std::string> own = site ? std::nullopt : registry.user().default_request();
      return print(own ? *own : registry.site().default_request().value_or("system"));
    }
    const Request wanted = parsed_request();
    const Store store = store_to_change();
    std::optional<Selection> found;
    if (wanted.type != Request::Type::automatic)
      found = site ? select_at_site(wanted) : plan_to(Depth::select).selection;
    store.set_default_request(wanted.text());
    print("{} default is {}{}", whose, wanted.text(), found ? ": " + headline(found->toolkit(), places) : "");
  }
};

const CommandInfo global_command =
    command<Global>("global,default", "Set the default for where nothing is pinned", "cudaenv global 12.4",
                    "sudo cudaenv global 12.4 --site");

}  // namespace cudaenv::cli
