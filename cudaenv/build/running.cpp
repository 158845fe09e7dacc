#include "build/running.hpp"

#include "base/writing.hpp"
#include "build/caches.hpp"
#include "build/log.hpp"
#include "build/memory_turn.hpp"
#include "build/python_support.hpp"
#include "doctor/diagnosis.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::build {
namespace {

Outcome run_steps(const Steps& steps, const Environment& environment, BuildLog& log) {
  const auto run_one = [&](const Strings& command) {
    if (environment.find_typed_program(command[0]).empty())
      throw Error(command[0] + ": command not found", "activate the environment that has it, or install it");
    return run({.command = command,
                .environment = environment,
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

/// The add-on that the log misses, such as `nccl`; or empty.
std::string addon_named_in(const std::vector<doctor::LogMatch>& matches) {
  for (const doctor::LogMatch& match : matches) {
    for (const std::string& addon : toolkit::addon_components()) {
      if (match.subject.empty() ? contains(lower(match.text), addon) : match.subject.starts_with(addon))
        return addon;
    }
  }
  return {};
}

Findings causes_in(BuildLog& log, const Plan& plan, const Environment& build) {
  const std::vector<doctor::LogMatch> matches = log.messages.finish();
  if (matches.empty()) return {};
  Environment environment = plan.switching.switched();
  environment.set(selection::version_variable, build.find(selection::version_variable));
  environment.set("TORCH_CUDA_ARCH_LIST", build.find("TORCH_CUDA_ARCH_LIST"));
  Findings causes =
      explain(matches, doctor::gather_facts(environment, plan.options.python,
                                            dialect::calling_shell(environment), plan.targets.required()));
  causes.resize(std::min<std::size_t>(causes.size(), 1));
  for (Finding& cause : causes) {
    const Version older{plan.toolkit().release[0] - 1};
    if (cause.code == "host-out-of-memory")
      cause.fix = replace_all(plan.typed(), "cudaenv build", "cudaenv build --jobs 1");
    if (const std::string addon = addon_named_in(matches);
        cause.code == "toolkit-incomplete" && !addon.empty()) {
      cause.message =
          fmt::format("The project needs {}, which is not a part of CUDA", toolkit::title_of(addon));
      cause.fix = plan.typed(Strings{plan.toolkit().name, addon});
    }
    if (cause.code == "toolkit-incomplete" && cause.fix == "cudaenv install latest")
      cause.fix = fmt::format("cudaenv install {}{}", plan.toolkit().release,
                              plan.toolkit().math_headers ? " --profile full" : "");
    if (cause.code == "toolkit-too-new-for-source")
      cause.fix = plan.framework ? "" : plan.typed(Strings{older.string()});
  }
  return causes;
}

}  // namespace

Result run_build(const Plan& plan, const Home& home, Environment environment, const Steps& steps,
                 const std::function<void(const std::string& line)>& say) {
  const TemporaryFolder folder(plan.places.temporary, "cudaenv-build");
  environment.set(build_variable, folder.path().string());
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

  Result result{.log = log.path(), .changes = steps.changes};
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
