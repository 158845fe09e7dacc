#include "build/steps.hpp"

#include "base/process.hpp"
#include "build/build_files.hpp"
#include "build/compile_plan.hpp"
#include "build/outputs.hpp"
#include "gpucode/reading.hpp"

namespace cudaenv::build {
namespace {

Strings python_command(const Plan& plan, const Environment& environment) {
  const std::optional<python::Python>& python = plan.options.python;
  if (!python)
    throw Error("this is a Python package, and there is no python3 on PATH",
                "activate your environment, or give --python");
  const bool has_pip =
      std::ranges::any_of(python->site_folders, [](const fs::path& site) { return is_folder(site / "pip"); });
  if (!has_pip && !environment.find_program("uv").empty())
    return {"uv", "pip", "install", "--python", python->interpreter.string(), "."};
  return {python->interpreter.string(), "-m", "pip", "install", "."};
}

/// A folder that was configured for anything else keeps what it has.
fs::path cmake_folder(const Project& project, const Home& home) {
  const fs::path usual = project.folder / "build";
  const std::optional<std::string> cache = read_file(usual / "CMakeCache.txt");
  const bool is_ours = cache && contains(*cache, home.folder.string()) &&
                       contains(*cache, "=" + real_path(usual).string() + '\n');
  return is_ours || (!cache && !is_file(usual)) ? usual : project.folder / home.key();
}

/// make goes by the files' times, so it would keep what was compiled for another GPU or toolkit.
bool has_stale_objects(const Plan& plan) {
  return std::ranges::any_of(built_files_in(plan.work.projects[0].folder, 0), [&](const fs::path& file) {
    try {
      const gpucode::GpuCode code = gpucode::gpu_code_of(file).value_or(gpucode::GpuCode());
      const auto lacks = [&](const compat::Gpu& gpu) {
        return !code.all.cubins.contains({gpu.capability, gpu.variant});
      };
      return !code.empty() && (!code.cuda.agrees_with(plan.toolkit().release) ||
                               (!code.all.cubins.empty() && std::ranges::any_of(plan.targets.gpus, lacks)));
    } catch (const Error&) {
      return true;
    }
  });
}

void add_cmake(Steps& steps, const Plan& plan, const Home& home, const Environment& environment) {
  const Project& project = plan.work.projects[0];
  steps.folder = cmake_folder(project, home);
  const std::string folder = name_of(steps.folder);
  if (folder != "build")
    steps.changes.push_back(fmt::format("built in {}, since `build` is set up for something else", folder));
  Strings configure{"cmake", "-S", ".", "-B", folder};
  if (!is_file(steps.folder / "CMakeCache.txt")) {
    const Strings definitions = cmake_definitions(project.build_files);
    if (!definitions.empty()) steps.changes.push_back("turned CUDA on with " + join(definitions, " "));
    append(configure, definitions);
    if (contains(project.build_files, "CMAKE_CUDA_COMPILER") && contains(project.build_files, "/nvcc")) {
      configure.push_back("-DCMAKE_PROJECT_INCLUDE_BEFORE=" + home.cmake_script().string());
      steps.changes.emplace_back("pointed the project's CMAKE_CUDA_COMPILER at the selected toolkit");
    }
    if (!environment.has("CMAKE_BUILD_TYPE")) configure.emplace_back("-DCMAKE_BUILD_TYPE=Release");
  }
  steps.commands = {configure, {"cmake", "--build", folder}};

  const Version least =
      std::max(Version{3, 18},
               Version::first_dotted(after(lower(project.build_files), "cmake_minimum_required")).release());
  const Version own =
      Version::first_dotted(run({.command = {"cmake", "--version"}, .environment = environment}).out);
  if (own < least) steps.tools.push_back(fmt::format("cmake>={}{}", least, least[0] < 4 ? ",<4" : ""));
  if (environment.find_program("make").empty()) {
    steps.commands[0].emplace_back("-GNinja");
    if (environment.find_program("ninja").empty()) steps.tools.emplace_back("ninja");
  }
}

/// Adds the overrides to a command of make's. The user's own, which come later, outrank them.
void override_makefile(Steps& steps, Strings& command, const Plan& plan, const Home& home) {
  for (const std::string& one :
       make_overrides(plan.work.projects[0].build_files, home.folder, plan.switching.base)) {
    const bool is_switch = after(one, "=") == "1";
    if (is_switch && !plan.work.command.empty()) continue;
    command.insert(command.begin() + 1, one);
    const char* target =
        contains(one, home.folder.string()) ? "the selected toolkit" : "this machine's compiler";
    steps.changes.push_back(is_switch
                                ? "turned CUDA on with " + one
                                : fmt::format("pointed the Makefile's {} at {}", before(one, "="), target));
  }
}

void add_make(Steps& steps, const Plan& plan, const Home& home) {
  Strings command{"make"};
  override_makefile(steps, command, plan, home);
  if (plan.jobs > 1) steps.if_that_fails = command;
  command.push_back(fmt::format("-j{}", plan.jobs));
  if (has_stale_objects(plan)) {
    command.emplace_back("--always-make");
    if (plan.jobs > 1) steps.if_that_fails.emplace_back("--always-make");
    steps.changes.emplace_back(
        "built everything again, since the folder held code for another GPU or toolkit");
  }
  steps.commands = {command};
}

}  // namespace

Steps Steps::of(const Plan& plan, const Home& home, const Environment& environment) {
  Steps steps{.commands = {plan.work.command}};
  // Without it torch compiles one file at a time, and refuses to compile at first use.
  if (plan.framework && environment.find_program("ninja").empty()) steps.tools.emplace_back("ninja");
  if (!plan.work.command.empty()) {
    if (plan.work.command[0] == "cmake" && environment.find_program("cmake").empty())
      steps.tools.emplace_back("cmake<4");
    const auto names_another = [](const std::string& word) {
      return starts_with_any(word, {"-C", "-f", "--directory", "--file"});
    };
    if (plan.work.command[0] == "make" && plan.work.projects[0].system == Project::System::make &&
        std::ranges::none_of(plan.work.command, names_another))
      override_makefile(steps, steps.commands[0], plan, home);
    return steps;
  }
  const Project::System system = plan.work.projects[0].system;
  if (system == Project::System::python) steps.commands = {python_command(plan, environment)};
  if (system == Project::System::cmake) add_cmake(steps, plan, home, environment);
  if (system == Project::System::make) add_make(steps, plan, home);
  return steps;
}

}  // namespace cudaenv::build
