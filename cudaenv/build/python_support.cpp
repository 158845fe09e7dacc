#include "build/python_support.hpp"

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "base/writing.hpp"
#include "build/variables.hpp"

namespace cudaenv::build {

fs::path add_python_support(const Plan& plan, const fs::path& folder, Environment& environment) {
  fs::path scripts = folder / "python";
  make_folders(scripts);
  for (const char* name : {"sitecustomize.py", "cudaenv_build.py", "cudaenv_tools.py", "load_check.py"})
    write_new_file(scripts / name, embedded_file(fmt::format("cudaenv/build/{}", name)));
  const std::string uv =
      plan.work.command.empty() || name_of(plan.work.command[0]) != "uv" ? "uv" : plan.work.command[0];
  const int capability = plan.targets.gpus.empty() ? 0 : plan.targets.gpus[0].capability;
  write_new_file(
      scripts / "settings.json",
      json_text(
          {{"tools", plan.places.cache("build-tools").string()},
           {"uv", (uv == "uv" ? environment.find_program(uv) : environment.find_typed_program(uv)).string()},
           {"framework", plan.framework ? plan.framework->pip_name() : ""},
           {"capability", {capability / 10, capability % 10}}}));
  put_in_front(environment, "PYTHONPATH", scripts);
  // setuptools would keep a module that is newer than its sources, whatever it was compiled for.
  write_new_file(scripts / "setuptools.cfg", "[build_ext]\nforce = 1\n");
  if (!environment.has("DIST_EXTRA_CONFIG"))
    environment.set("DIST_EXTRA_CONFIG", (scripts / "setuptools.cfg").string());
  return scripts;
}

std::string supply_tools(const Plan& plan, const Strings& requirements, const fs::path& scripts,
                         Environment& environment) {
  if (requirements.empty()) return {};
  if (!plan.options.python) return "there is no python3 on PATH";
  Job job{.command = {plan.options.python->interpreter.string(), (scripts / "cudaenv_tools.py").string()},
          .environment = environment,
          .time_limit = std::chrono::minutes(10),
          .folder = "/"};
  append(job.command, requirements);
  const Outcome outcome = run(job);
  if (!outcome.succeeded()) return "Python " + outcome.failure();
  for (const std::string& folder : split(trim(outcome.out), '\n')) put_in_front(environment, "PATH", folder);
  return {};
}

}  // namespace cudaenv::build
