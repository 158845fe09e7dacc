#include "build/steps.hpp"

#include "base/process.hpp"
#include "build/compile_plan.hpp"
#include "build/outputs.hpp"
#include "build/packages.hpp"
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

/// When one of a variable's values is a toolkit's folder or its nvcc, the others are further guesses at that.
std::string place_in_toolkit(const Strings& values, const fs::path& toolkit) {
  for (const std::string& value : values) {
    std::string moved = with_toolkit(trim(value, "\""), toolkit);
    if (moved.ends_with('/')) moved.pop_back();
    if (moved == toolkit.string() || moved == (toolkit / "bin/nvcc").string())
      return moved + (value.ends_with('/') ? "/" : "");
  }
  return {};
}

/// Adds the overrides to a command of make's. The user's own, which come later, outrank them.
void override_makefile(Steps& steps, Strings& command, const Plan& plan, const Home& home) {
  for (const std::string& one : make_overrides(plan.work.projects[0].build_files, home.folder)) {
    const bool is_path = contains(one, home.folder.string());
    if (!is_path && !plan.work.command.empty()) continue;
    command.insert(command.begin() + 1, one);
    steps.changes.push_back(
        is_path ? fmt::format("pointed the Makefile's {} at the selected toolkit", before(one, "="))
                : "turned CUDA on with " + one);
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

bool turns_cuda_on(std::string_view name) {
  const Strings parts = split(lower(name), '_');
  if (parts.empty() || !is_one_of(parts.back(), {"cuda", "gpu"})) return false;
  // `GGML_CUDA` and `X_USE_CUDA` do; `DISABLE_CUDA`, `STATIC_CUDA` and `X_TEST_GPU` do not.
  return parts.size() == 1 || is_one_of(parts[parts.size() - 2], {"use", "with", "enable", "build", "have"})
             ? !includes(parts, "no")
             : parts.size() == 2 && parts[1] == "cuda" &&
                   !is_one_of(parts[0], {"no", "disable", "without", "skip", "static", "debug", "test",
                                         "clang", "fake", "mock"});
}

Strings cmake_definitions(std::string_view text) {
  Strings definitions;
  const std::string lowered = lower(text);
  for (std::size_t at = lowered.find("option"); at != std::string::npos;
       at = lowered.find("option", at + 1)) {
    const std::string_view call = trim(text.substr(at + 6, 400));
    const std::size_t line = text.rfind('\n', at) + 1;
    if (!call.starts_with('(') || !trim(text.substr(line, at - line)).empty()) continue;
    const Strings name = words(before(call.substr(1), "\""));
    const std::string value = lower(trim(before(after(after(call, "\""), "\""), ")")));
    if (!name.empty() && turns_cuda_on(name[0]) && is_one_of(value, {"", "off", "false", "no", "0"}))
      add_once(definitions, fmt::format("-D{}=ON", name[0]));
  }
  for (const PackageSwitches& package : package_switches()) {
    for (const auto& [name, value] : package.cmake) {
      if (contains(text, name) && !includes(definitions, fmt::format("-D{}=ON", name)))
        definitions.push_back(fmt::format("-D{}={}", name, value));
    }
  }
  return definitions;
}

Strings make_overrides(std::string_view text, const fs::path& toolkit) {
  std::map<std::string, Strings> values;
  Strings tested;
  for (const std::string& line : split(replace_all(replace_all(text, "\r", ""), "\\\n", " "), '\n')) {
    const std::string_view statement = before(line, "#");
    // `ifeq ($(BUILD_CUDA),1)` tests a switch that may be assigned nowhere.
    if (const Strings test = words(replace_all(replace_all(statement, "(", " "), ")", " "));
        test.size() >= 4 && test[0] == "ifeq" && test[1] == "$" && trim(statement, " \t)").ends_with('1'))
      tested.push_back(test[2]);
    const Strings names = words(trim(before(statement, "="), " \t:?+"));
    if (line.starts_with('\t') || !contains(statement, "=") ||
        names.size() != (trim(statement).starts_with("export ") ? 2U : 1U))
      continue;
    values[names.back()].emplace_back(trim(after(statement, "=")));
    if (before(statement, "=").ends_with('+')) values[names.back()].emplace_back("+");
  }
  for (const std::string& name : tested) values.try_emplace(name, Strings{"0"});
  // A value on the command line replaces every assignment, so these must all come to the same.
  Strings overrides;
  for (const auto& [name, all] : values) {
    const std::string moved = with_toolkit(all[0], toolkit);
    const auto agrees = [&](const std::string& value) { return with_toolkit(value, toolkit) == moved; };
    if (turns_cuda_on(name) && all[0] == "0") overrides.push_back(name + "=1");
    if (includes(all, "+")) continue;
    if (const std::string place = place_in_toolkit(all, toolkit); !place.empty()) {
      overrides.push_back(fmt::format("{}={}", name, place));
    } else if (moved != all[0] && std::ranges::all_of(all, agrees) && !contains(moved, "(" + name + ")")) {
      overrides.push_back(fmt::format("{}={}", name, moved));
    }
  }
  return overrides;
}

}  // namespace cudaenv::build
