#include "cli/commands.hpp"
#include "dialect/file_formats.hpp"

namespace cudaenv::cli {

struct Env : Command {
  std::string format;

  void add_options(CLI::App& app) {
    Strings formats = dialect::shell_names();
    append(formats, {"json", "dotenv", "github", "lmod", "tcl"});
    app.add_option("--format", format, "the calling shell's by default")
        ->check(CLI::IsMember(formats))
        ->option_text(join(formats, "|"));
    add_shared(app, {request_operand, libs_option, python_option, json_flag});
  }

  std::string modulefile(const SwitchPlan& plan) const {
    if (!plan.selection) throw Error("no CUDA is selected, so there is no module to write", "name a version");
    dialect::Exports exports = plan.activation.exports;
    exports.values[version_variable] = plan.selection->resolved_request(true);
    const std::string description = headline(plan.selection->toolkit(), {});
    return format == "lmod" ? render_lmod(exports, description) : render_tcl(exports, description);
  }

  /// A file may be read where none of this is set yet, so it names even the values that already hold.
  dialect::Change whole_change(const SwitchPlan& plan, bool never_repeat = false) const {
    const Environment target = plan.switched(never_repeat);
    dialect::Change change = dialect::difference(environment, target);
    change.merge(dialect::difference(plan.base, target));
    if (!request.empty()) change[version_variable] = target.get(version_variable);
    for (const auto& [name, value] : plan.activation.exports.values) change[name] = value;
    return change;
  }

  void run() {
    const SwitchPlan plan = plan_to(Depth::activate);
    if (json || format == "json") {
      Json set = Json::object();
      Strings unset;
      for (const auto& [name, value] : whole_change(plan)) {
        if (value) set[name] = *value;
        if (!value) unset.push_back(name);
      }
      return print_json({{"selected", json_of(plan.selection)}, {"set", set}, {"unset", unset}});
    }
    if (is_one_of(format, {"lmod", "tcl"})) return print_bytes(modulefile(plan));
    if (format == "dotenv") return print_bytes(dialect::render_dotenv(whole_change(plan)));
    if (format == "github") return print_bytes(dialect::render_github(whole_change(plan)));
    const auto shell = format.empty() ? dialect::calling_shell(environment) : *dialect::shell_named(format);
    print_bytes(render(shell, whole_change(plan, info(shell).drops_repeats)));
  }
};

const CommandInfo env_command =
    command<Env>("env", "Print the switch for a shell, a CI job or a module system",
                 "eval \"$(cudaenv env 12.4)\"", "cudaenv env 12.4 --format github >> \"$GITHUB_ENV\"");

}  // namespace cudaenv::cli
