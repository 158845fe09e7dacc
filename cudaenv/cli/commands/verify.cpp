#include "probe/verify.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/report_output.hpp"
#include "compat/runfiles.hpp"
#include "probe/driver_check.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

Strings required_components(const Arguments& arguments) {
  Strings required = words(lower(replace_all(arguments.get("require"), ",", " ")));
  for (const std::string& name : required) {
    if (name == "nvcc" || toolkit::library_info(name) != nullptr) continue;
    Strings known{"nvcc"};
    for (const toolkit::LibraryInfo& library : toolkit::known_libraries())
      known.emplace_back(library.component);
    throw bad_input(fmt::format("there is no component `{}`", name), "choose among " + join(known, ", "));
  }
  return required;
}

int check(Context& context, const Arguments& arguments, const Strings& required) {
  const bool as_it_is = arguments.operands.empty();
  const SwitchPlan plan =
      as_it_is ? SwitchPlan::select(context, arguments) : SwitchPlan::prepare(context, arguments);
  probe::VerifyOptions verify_options =
      plan.verify_options(as_it_is ? context.environment : plan.switched(), context.places);
  verify_options.full = arguments.has("full");
  verify_options.starts_driver = true;
  verify_options.extra_libraries = required;
  std::string title = "No CUDA is selected, and there is no toolkit's nvcc on PATH";
  if (plan.selection) {
    title = headline(plan.selection->toolkit(), context.places) + plan.choice.source(context.places);
  } else if (const std::optional<toolkit::Install> on_path = probe::toolkit_on_path(verify_options)) {
    verify_options.expected = toolkit::Combination{*on_path};
    title = headline(*on_path, context.places) + ", by the first nvcc on PATH";
  }

  const probe::Criteria criteria{.required = required,
                                 .allow_unreachable = plan.libs == registry::Libs::none,
                                 .needs_usable_gpu = verify_options.full};
  const probe::Report report = probe::verify(verify_options);
  const bool ok = report.passes(criteria);
  if (arguments.has("json")) {
    context.console.print_json(json_of(context, report, ok, json_of(plan.selection)));
    return ok ? exit_done : exit_failed;
  }
  context.console.print(title);
  print_report(context, report, criteria);
  for (const std::string& note : notes_on(plan, context.places)) context.console.warn(note);
  for (const std::string& warning : plan.activation.warnings) context.console.warn(warning);
  if (as_it_is && plan.selection && !plan.selection->toolkit().has("nvcc"))
    context.console.warn("it has no compiler; " + compat::how_to_get_nvcc(verify_options.release()));
  for (const std::string& warning : gpu_warnings(context, report, verify_options.release()))
    context.console.warn(warning);
  if (!ok) {
    context.console.warn("that did not verify; `cudaenv doctor` looks for the cause");
  } else if (report.driver.status == probe::DriverStatus::unusable) {
    context.console.warn(
        "the files are sound, but `verify --full` would fail; `cudaenv doctor` looks for the cause");
  }
  return ok ? exit_done : exit_failed;
}

int run_verify(Context& context, const Arguments& arguments) {
  const Strings required = required_components(arguments);
  try {
    return check(context, arguments, required);
  } catch (const Error& error) {
    // A node that lacks the toolkit must still show up in `cudaenv diff`.
    if (arguments.has("json") && error.kind() != Error::Kind::bad_input) {
      const probe::Report nothing{
          .driver = probe::judge_driver(
              machine::ask_driver(context.environment, machine::DriverQuestion::devices), {})};
      Value json = json_of(context, nothing, false, {});
      json.set("error", error.what());
      context.console.print_json(json);
    }
    throw;
  }
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .operands = "[REQUEST]",
          .summary = "Load the real libraries, and check that they are the selected ones",
          .options = {{"full", "", "every library and header, a real compile, and GPU work if there is one"},
                      {"require", "COMPONENT,...", "fail unless the selection itself has these"},
                      libs_option(),
                      python_option(),
                      json_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_verify};
}

}  // namespace cudaenv::cli
