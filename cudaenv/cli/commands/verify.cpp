#include "activation/switching.hpp"
#include "cli/report_output.hpp"
#include "compat/runfiles.hpp"
#include "probe/driver_check.hpp"

namespace cudaenv::cli {

struct Verify : Command {
  bool full = false;
  Strings required;

  void add_options(CLI::App& app) {
    app.add_flag("--full", full, "every library and header, a real compile, and GPU work if there is one");
    app.add_option("--require", required, "fail unless the selection itself has these")
        ->option_text("COMPONENT,...")
        ->allow_extra_args(false);
    add_shared(app, {request_operand, libs_option, python_option, json_flag});
  }

  void check() {
    const bool as_it_is = request.empty();
    const SwitchPlan plan = plan_to(as_it_is ? Depth::select : Depth::activate);
    probe::VerifyOptions options = verify_options(plan, as_it_is ? environment : plan.switched(), places);
    options.full = full;
    options.starts_driver = true;
    options.extra_libraries = required;
    std::string title = "No CUDA is selected, and there is no toolkit's nvcc on PATH";
    if (plan.selection) {
      title = sourced_headline(plan, places);
    } else if (const std::optional<Install> on_path = toolkit_on_path(options)) {
      options.expected = toolkit::Combination{*on_path};
      title = headline(*on_path, places) + ", by the first nvcc on PATH";
    }

    const Criteria criteria{
        .required = required, .allow_unreachable = !options.owns_library_path, .needs_usable_gpu = full};
    const Report report = verify(options);
    const bool ok = report.passes(criteria);
    if (!ok) exit_code = exit_failed;
    if (json) return print_json(json_of(report, ok, plan.selection, environment));
    print(title);
    if (!ok && as_it_is && plan.selection && activation::is_unswitched(environment))
      warn(
          "this environment is not switched to it; `cudaenv exec -- cudaenv verify{}{}` checks one that is, "
          "and `cudaenv init --install` makes new shells switch",
          full ? " --full" : "", required.empty() ? "" : " --require " + join(required, ","));
    print_report(report, criteria, places);
    warn_of_each(notes_on(plan, places));
    warn_of_each(plan.activation.warnings);
    if (as_it_is && plan.selection && !plan.selection->toolkit().has("nvcc"))
      warn("it has no compiler; " + compat::how_to_get_nvcc(options.release()));
    warn_of_each(gpu_warnings(report, options.release(), *this));
    warn_of_each(forward_offer(report, plan, *this));
    if (!ok || report.driver.status == probe::DriverStatus::unusable)
      warn("{}; `cudaenv doctor` looks for the cause",
           ok ? "the files are sound, but `verify --full` would fail" : "that did not verify");
  }

  void run() {
    required = words(lower(replace_all(join(required, ","), ",", " ")));
    Strings known{"nvcc"};
    for (const toolkit::LibraryInfo& library : toolkit::known_libraries())
      known.emplace_back(library.component);
    known.emplace_back(toolkit::forward_driver_info().component);
    for (const std::string& name : required) {
      if (!includes(known, name))
        throw bad_input("there is no component `" + name + '`', "choose among " + join(known, ", "));
    }
    try {
      check();
    } catch (const Error& error) {
      // A node that lacks the toolkit must still show up in `cudaenv diff`.
      if (!json || error.exit_code() != exit_failed) throw;
      const auto driver = ask_driver(environment, machine::DriverQuestion::devices);
      const Report nothing{.driver = probe::judge_driver(driver, {})};
      print_json(json_of(nothing, false, {}, environment), {{"error", error.what()}});
      throw;
    }
  }
};

const CommandInfo verify_command =
    command<Verify>("verify", "Load the real libraries, and check that they are the selected ones",
                    "cudaenv verify", "cudaenv verify 12.4 --full --require nvcc,cublas");

}  // namespace cudaenv::cli
