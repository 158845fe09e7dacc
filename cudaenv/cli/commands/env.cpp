#include "activation/switching.hpp"
#include "cli/calling_shell.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "dialect/env_file.hpp"
#include "dialect/modulefile.hpp"

namespace cudaenv::cli {
namespace {

Value change_json(const SwitchPlan& plan, const dialect::Change& change) {
  Value set = Value::table();
  Value unset = Value::list();
  for (const auto& [name, value] : change) value ? set.set(name, *value) : unset.push(name);
  return Value::table({{"selected", json_of(plan.selection)}, {"set", set}, {"unset", unset}});
}

/// A file may be read where none of this is set yet, so it names even the values that already hold.
dialect::Change whole_change(const SwitchPlan& plan, const Environment& current, const Environment& target) {
  dialect::Change change = dialect::difference(current, target);
  change.merge(dialect::difference(plan.base, target));
  if (plan.choice.origin == selection::Origin::argument)
    change[selection::version_variable] = target.get(selection::version_variable);
  for (const auto& [name, value] : plan.activation.exports.values) change[name] = value;
  return change;
}

int run_env(Context& context, const Arguments& arguments) {
  std::string format = arguments.has("json") ? "json" : arguments.get("format");
  if (format.empty()) format = to_string(calling_shell(context.environment));
  const SwitchPlan plan = SwitchPlan::prepare(context, arguments);
  if (is_one_of(format, {"lmod", "tcl"})) {
    if (!plan.selection) throw Error("no CUDA is selected, so there is no module to write", "name a version");
    dialect::Exports exports = plan.activation.exports;
    exports.values[selection::version_variable] = plan.selection->resolved_request(true);
    const std::string description = headline(plan.selection->toolkit(), {});
    context.console.write(format == "lmod" ? dialect::render_lmod(exports, description)
                                           : dialect::render_tcl(exports, description));
    return exit_done;
  }
  const dialect::Change change = whole_change(plan, context.environment, plan.switched(format == "zsh"));
  if (const std::optional<dialect::Shell> shell = dialect::shell_named(format)) {
    context.console.write(dialect::render(*shell, change));
  } else if (format == "json") {
    context.console.print_json(change_json(plan, change));
  } else {
    context.console.write(format == "dotenv" ? dialect::render_dotenv(change)
                                             : dialect::render_github(change));
  }
  return exit_done;
}

}  // namespace

Command env_command() {
  return {.name = "env",
          .operands = "[REQUEST]",
          .summary = "Print the switch for a shell, a CI job or a module system",
          .options = {{"format", "bash|zsh|fish|tcsh|json|dotenv|github|lmod|tcl",
                       "the calling shell's by default"},
                      libs_option(),
                      python_option(),
                      json_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_env};
}

}  // namespace cudaenv::cli
