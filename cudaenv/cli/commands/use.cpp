#include "activation/stale_builds.hpp"
#include "activation/switching.hpp"
#include "activation/wheel_view.hpp"
#include "cli/calling_shell.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/hook_reply.hpp"
#include "cli/rc_file.hpp"
#include "cli/report_output.hpp"
#include "probe/verify.hpp"
#include "selection/pin.hpp"

namespace cudaenv::cli {
namespace {

/// Compiler flags that a conda activation or an rc file left, which lead to another toolkit's headers.
void warn_of_flags(Strings& warnings, const toolkit::Install& toolkit, const Environment& environment) {
  for (const char* variable : {"CPATH", "CPPFLAGS", "CXXFLAGS", "NVCC_PREPEND_FLAGS"}) {
    for (const std::string& word : words(replace_all(environment.get(variable), ":", " "))) {
      const fs::path folder = word.starts_with("-I") ? word.substr(2) : word;
      const fs::path header = folder.is_absolute() ? real_path(folder / "cuda_runtime.h") : fs::path();
      if (header.empty() || is_within(header, toolkit.root)) continue;
      return warnings.push_back(
          fmt::format("{} still gives the compiler another toolkit's headers, in {}", variable, folder));
    }
  }
}

/// These take too long to look for at a prompt, or before every `exec`.
Strings slower_warnings(const Context& context, const SwitchPlan& plan,
                        const selection::Selection& selection) {
  Strings warnings = module_warnings(plan);
  const toolkit::Install& toolkit = selection.toolkit();
  warn_of_flags(warnings, toolkit, plan.base);
  for (const python::Framework& framework :
       plan.python ? python::frameworks_of(*plan.python) : std::vector<python::Framework>()) {
    if (!is_one_of(framework.name, {"torch", "paddle"}) || framework.cuda.empty() ||
        framework.cuda[0] == toolkit.release[0])
      continue;
    warnings.push_back(fmt::format(
        "extensions for {} will not build with CUDA {}; `cudaenv use auto` chooses a toolkit that fits",
        framework.describe(), toolkit.release));
  }
  if (plan.python && plan.libs == registry::Libs::automatic) {
    if (const Strings older = activation::older_wheel_libraries(*plan.python, selection.combination);
        !older.empty()) {
      warnings.push_back(
          fmt::format("Python's own, older {} stay ahead of the toolkit's; run a program that needs the "
                      "newer with `cudaenv exec --libs toolkit`",
                      join(older, ", ")));
    }
  }
  const fs::path here = selection::shell_folder(context.environment);
  const fs::path pin = selection::find_pin(here);
  Paths projects{here};
  if (!pin.empty()) add_once(projects, pin.parent_path());
  for (const fs::path& project : projects) {
    for (const activation::StaleBuild& build :
         activation::stale_builds(toolkit, project, plan.base, plan.python)) {
      add_once(warnings,
               fmt::format("{} was made with {}; clear it with `{}`", context.places.show(build.file),
                           context.places.show(build.compiler), build.remedy));
    }
  }
  return warnings;
}

/// The shell is switched by now, so nothing here may end in 1 or 2.
int tell_and_verify(const Context& context, const Arguments& arguments, const SwitchPlan& plan,
                    const Environment& target) {
  const bool json = arguments.has("json");
  const std::string source = plan.choice.origin == selection::Origin::argument
                                 ? " for this shell"
                                 : plan.choice.source(context.places);
  if (!json)
    context.console.print(plan.selection ? headline(plan.selection->toolkit(), context.places) + source
                                         : "No CUDA is selected; this shell is as it was without cudaenv");
  const bool verifies = plan.selection && !arguments.has("no-verify") && !arguments.has("unset");
  const probe::Criteria criteria{.allow_unreachable = plan.libs == registry::Libs::none,
                                 .allow_incompatible = true};
  const probe::Report report =
      verifies ? probe::verify(plan.verify_options(target, context.places)) : probe::Report();
  const bool ok = report.passes(criteria);
  if (json) {
    context.console.print_json(verifies ? json_of(context, report, ok, json_of(plan.selection))
                                        : Value::table({{"selected", json_of(plan.selection)}}));
  } else if (verifies) {
    print_report(context, report, criteria);
  }
  Strings remarks = notes_on(plan, context.places);
  append(remarks, plan.activation.warnings);
  if (verifies) append(remarks, gpu_warnings(context, report, plan.selection->toolkit().release));
  if (plan.selection) append(remarks, slower_warnings(context, plan, *plan.selection));
  for (const std::string& remark : remarks) context.console.warn(remark);
  if (!ok)
    context.console.warn(
        "this shell is switched, but did not verify; `cudaenv doctor` looks for the cause, and `cudaenv use "
        "-` goes back");
  return ok ? exit_done : exit_unverified;
}

Error no_hook(const Context& context) {
  const dialect::Shell shell = calling_shell(context.environment);
  return Error("nothing was switched, since only the shell's hook can do that, and it did not make this call",
               fmt::format("turn it on with `{}` (`cudaenv init --install` makes that last), or use `cudaenv "
                           "exec REQUEST -- COMMAND`",
                           hook_line(shell, "cudaenv")));
}

int run_use(Context& context, const Arguments& given) {
  Arguments arguments = given;
  if (arguments.has("unset") && !arguments.operands.empty())
    throw bad_input("--unset takes no request", "give one or the other");
  const bool goes_back = arguments.operands == Strings{"-"};
  if (!goes_back && !arguments.operands.empty()) selection::parse_request(join(arguments.operands, " "));
  if (!context.hook) throw no_hook(context);
  const HookCall call = *context.hook;
  if (goes_back) {
    if (call.previous_request.empty())
      throw Error("this shell has no earlier choice to go back to", "`cudaenv use VERSION` makes one");
    arguments.operands = call.previous_request == "-" ? Strings() : words(call.previous_request);
  }

  HookReply reply(context);
  const std::string earlier = context.environment.get(selection::version_variable);
  Context fresh = context;
  fresh.environment = call.memory.without_restored(context.environment);
  fresh.environment.unset(selection::version_variable);
  fresh.environment.unset(libs_variable);
  SwitchPlan plan;
  try {
    plan = SwitchPlan::prepare(fresh, arguments);
  } catch (const Error& error) {
    // Letting go must work even where the pin that then holds cannot be met.
    if (!arguments.has("unset")) throw;
    plan.base = activation::undo_switch(fresh.environment);
    plan.activation.warnings = {error.one_line()};
  }
  if (arguments.operands.empty() && !arguments.has("unset") && !goes_back &&
      plan.choice.origin == selection::Origin::none) {
    throw Error("there is no .cuda-version here or above, and no default",
                "name a version, as in `cudaenv use 12.4`");
  }
  const Environment target = plan.switched(call.shell == dialect::Shell::zsh);
  if (plan.selection) reply.watch(plan.python, plan.activation.watched);
  if (earlier != target.get(selection::version_variable))
    reply.remember("_cudaenv_previous", earlier.empty() ? "-" : earlier);
  reply.remember("_cudaenv_said", digest(join(plan.activation.warnings, "\n")));
  reply.send(target);
  try {
    return tell_and_verify(context, arguments, plan, target);
  } catch (const Error& error) {
    throw Error(fmt::format("switched, but not verified: {}", error.what()), error.next_step(),
                Error::Kind::unverified);
  }
}

}  // namespace

Command use_command() {
  return {.name = "use",
          .aliases = {"shell"},
          .operands = "[REQUEST | -]",
          .summary = "Switch this shell, then verify; `-` goes back",
          .options = {{"unset", "", "drop this shell's choice, and follow pins and the default again"},
                      {"no-verify", "", "only switch"},
                      libs_option(),
                      python_option(),
                      json_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_use};
}

}  // namespace cudaenv::cli
