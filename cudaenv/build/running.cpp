#include "build/running.hpp"

#include "base/writing.hpp"
#include "build/caches.hpp"
#include "build/log.hpp"
#include "build/memory_turn.hpp"
#include "build/python_support.hpp"
#include "doctor/diagnosis.hpp"
#include "machine/resources.hpp"

namespace cudaenv::build {
namespace {

Outcome run_steps(const Steps& steps, const Environment& environment, BuildLog& log) {
  const auto run_one = [&](const Strings& command) {
    if (environment.find_typed_program(command[0]).empty())
      throw Error(command[0] + ": command not found", "activate the environment that has it, or install it");
    return run({.command = command,
                .environment = environment,
                .activity = "building",
                .is_users = true,
                .on_output = [&](std::string_view bytes) { log.write(bytes); }});
  };
  Outcome outcome;
  for (const Strings& command : steps.commands) {
    outcome = run_one(command);
    if (!outcome.succeeded()) break;
  }
  if (outcome.succeeded() || steps.if_that_fails.empty()) return outcome;
  log.first_error = {};
  log.messages = {};
  log.write("cudaenv: trying again with one job\n");
  return run_one(steps.if_that_fails);
}

Findings causes_in(BuildLog& log, const Plan& plan, const Environment& build) {
  const std::vector<doctor::LogMatch> matches = log.messages.finish();
  if (matches.empty()) return {};
  Environment environment = plan.switching.switched();
  environment.set(selection::version_variable, build.find(selection::version_variable));
  environment.set("TORCH_CUDA_ARCH_LIST", build.find("TORCH_CUDA_ARCH_LIST"));
  doctor::Facts facts = doctor::gather_facts(environment, plan.options.python,
                                             dialect::calling_shell(environment), plan.targets.required());
  facts.is_under_build = true;
  Findings causes = explain(matches, facts);
  causes.resize(std::min<std::size_t>(causes.size(), 1));
  for (Finding& cause : causes) {
    // `build` takes a request itself, so the last step is to build again.
    if (doctor::Remedy& remedy = cause.remedy;
        !remedy.empty() && remedy.actions.back().kind == doctor::Action::Kind::selection) {
      const std::string again = plan.typed(remedy.actions.back().words);
      remedy.actions.pop_back();
      cause.fix = remedy.empty() ? again : remedy.text(facts.shell, facts.has_hook) + " && " + again;
    }
    if (const std::string addon = matches[0].addon(); cause.code == "toolkit-incomplete" && !addon.empty())
      cause.fix = plan.typed(Strings{plan.toolkit().name, addon});
    if (cause.code == "host-out-of-memory")
      cause.fix = replace_all(plan.typed(), "cudaenv build", "cudaenv build --jobs 1");
  }
  return causes;
}

}  // namespace

Result run_build(const Plan& plan, const Home& home, Environment environment, const Steps& steps,
                 const std::function<void(const std::string& line)>& say) {
  const TemporaryFolder folder(plan.places.temporary, "cudaenv-build");
  environment.set(build_variable, folder.path().string());
  Strings changes = steps.changes;
  if (const std::string fault = machine::fault_of_tmpdir(environment); !fault.empty()) {
    environment.unset("TMPDIR");
    changes.push_back("unset TMPDIR, which " + fault);
  }
  const SeparateCaches caches(home.key(), environment);
  const fs::path scripts = add_python_support(plan, folder.path(), environment);
  if (const std::string problem = supply_tools(plan, steps.tools, scripts, environment); !problem.empty())
    say(fmt::format("could not supply {}: {}", join(steps.tools, " or "), problem));
  MemoryTurn::prepare(folder.path());

  Traces traces{.before = installed_distributions(plan.options.python),
                .started = modified_at(folder.path()),  // By the clock that files get their times from.
                .folders = {steps.folder.empty() ? working_folder() : steps.folder, caches.jit()},
                .scratch = folder.path()};
  for (const Project& project : steps.folder.empty() ? plan.work.projects : std::vector<Project>())
    add_once(traces.folders, project.folder);
  if (plan.work.installs || plan.work.is_native) std::erase(traces.folders, caches.jit());
  BuildLog log(plan.places);
  Outcome outcome = run_steps(steps, environment, log);
  traces.journal = read_journal(folder.path());

  Result result{.log = log.path(), .changes = changes};
  append(result.changes, traces.journal.changes);
  if (outcome.succeeded()) {
    Outputs outputs = find_outputs(plan, traces);
    outputs.jit_cache = caches.jit();
    result.proof = prove(plan, outputs, traces.journal, home, scripts);
  } else {
    outcome.err.clear();
    result.failure = outcome.failure();
    result.first_error = log.first_error.finish();
    result.proof.findings = causes_in(log, plan, environment);
  }
  return result;
}

}  // namespace cudaenv::build
