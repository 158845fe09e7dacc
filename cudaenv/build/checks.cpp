#include "build/checks.hpp"

#include "activation/compiler_choice.hpp"
#include "activation/stale_builds.hpp"
#include "base/writing.hpp"
#include "build/nvcc_targets.hpp"
#include "doctor/gather/gather.hpp"
#include "doctor/remedies/remedies.hpp"

namespace cudaenv::build {
namespace {

constexpr const char* prerequisite = "build-prerequisite-missing";

void check_submodules(const Plan& plan, const Project& project, Findings& findings) {
  // A package may be a folder of a larger repository.
  fs::path top = project.folder;
  while (top.has_relative_path() && first_existing(top, {".gitmodules", ".git"}).empty())
    top = top.parent_path();
  Strings empty;
  bool is_named = false;
  for (const std::string& line : split(read_or_empty(top / ".gitmodules"), '\n')) {
    const std::string name(trim(after(line, "="), " \t\r\""));
    if (trim(before(line, "=")) != "path" || !is_within(top / name, project.folder) ||
        !list_names(top / name).empty())
      continue;
    empty.push_back(name);
    is_named = is_named || contains(project.build_files, name_of(name));
  }
  if (empty.empty()) return;
  // Some builds fetch them by themselves, and a command of the user's own may not need them.
  const bool stops = (is_named || plan.work.command.empty()) && !contains(project.build_files, "submodule");
  const bool is_clone = is_present(top / ".git");
  findings.push_back({.code = prerequisite,
                      .severity = stops ? Severity::error : Severity::warning,
                      .message = fmt::format(
                          "The submodule {} is empty{}", join(empty, ", "),
                          is_clone ? "" : ". This is no git clone, so clone the project with --recursive"),
                      .evidence = {(top / ".gitmodules").string()},
                      .fix = dialect::command_line(
                          {"git", "-C", top.string(), "submodule", "update", "--init", "--recursive"})});
}

void check_torch(const Plan& plan, const Environment& environment, Findings& findings) {
  const auto& python = plan.options.python;
  if (plan.framework || plan.work.torch == Use::no || !python) return;
  std::vector<python::Framework> installed = frameworks_of(*python);
  std::erase_if(installed, [](const python::Framework& one) { return one.name != "torch"; });
  // A project that declares torch gets one in pip's own build environment.
  const bool is_declared = std::ranges::any_of(plan.work.projects, [](const Project& project) {
    return contains(before(after(after(project.build_files, "[build-system]"), "requires"), "\n["), "torch");
  });
  const bool is_needed = plan.work.torch == Use::yes;
  if (installed.empty() && (!is_needed || is_declared || includes(plan.work.distributions, "torch"))) return;
  doctor::Facts facts{
      .environment = environment, .places = plan.places, .gpus = plan.targets.gpus, .python = python};
  doctor::gather_installer(facts);
  const auto typed = [&](const doctor::Remedy& remedy) {
    return remedy.text(dialect::calling_shell(environment), false);
  };
  const Version release = compat::nearest_release_for({12, 8}, plan.targets.required());
  findings.push_back(
      installed.empty()
          ? Finding{.code = prerequisite,
                    .message = "This build imports torch, which is not installed. Activate your environment, "
                               "or install it",
                    .evidence = {python->interpreter.string()},
                    .fix = typed(doctor::pip(facts, {"install", "torch"}))}
          : Finding{.code = "framework-without-gpu",
                    .severity = is_needed ? Severity::error : Severity::warning,
                    .message = installed[0].describe() +
                               " is a CPU-only build, with which no CUDA extension can be built",
                    .evidence = {installed[0].folder.string()},
                    .fix = typed(doctor::install_build(facts, installed[0], release))});
}

void check_python_header(const Plan& plan, const Environment& environment, Findings& findings) {
  const Outcome answer =
      run({.command = {plan.options.python->interpreter.string(), "-Ic",
                       "import sysconfig as s; print(s.get_python_version(), s.get_config_var('INCLUDEPY'))"},
           .environment = environment,
           .folder = "/"});
  const fs::path header = fs::path(std::string(trim(after(answer.out, " ")))) / "Python.h";
  if (!answer.succeeded() || is_file(header)) return;
  const std::string version(before(answer.out, " "));
  const bool has_apt = !environment.find_program("apt-get").empty();
  findings.push_back(
      {.code = prerequisite,
       .severity = plan.work.installs || plan.work.torch == Use::yes ? Severity::error : Severity::warning,
       .message =
           fmt::format("This Python has no Python.h, which extensions include. Without root, make the "
                       "environment with conda or `uv venv --managed-python -p {}`, whose Pythons have it",
                       version),
       .evidence = {"no " + header.string()},
       .fix = fmt::format(
           fmt::runtime(has_apt ? "sudo apt-get install python{}-dev" : "sudo dnf install python{}-devel"),
           version)});
}

/// The first compiler of the build that cannot make a program, and how it failed.
std::optional<Finding> broken_compiler(const Plan& plan, const Environment& environment) {
  const TemporaryFolder folder(plan.places.temporary);
  write_new_file(folder.path() / "trial.cpp", "#include <new>\nint main() { delete new int; }\n");
  const std::string nvccs = plan.host_compiler ? plan.host_compiler->cxx_driver().string() : "g++";
  const std::string& named = environment.get("CXX");
  std::vector<Strings> commands{{nvccs}};
  if (!trim(named).empty()) add_once(commands, is_program(named) ? Strings{named} : words(named));
  for (Strings& command : commands) {
    const bool is_named = &command != commands.data();
    const std::string shown = join(command, " ");
    append(command, {"trial.cpp", "-o", "trial"});
    const Outcome outcome = run({.command = command, .environment = environment, .folder = folder.path()});
    if (outcome.succeeded()) continue;
    return Finding{.code = prerequisite,
                   .message = fmt::format("The C++ compiler {}{} cannot build a program", shown,
                                          is_named ? ", which CXX names," : ""),
                   .evidence = {"it " + outcome.failure()},
                   .fix = is_named
                              ? "env -u CXX " + plan.typed()
                              : dialect::command_line({"cudaenv", "install", plan.toolkit().name, "gcc"})};
  }
  return std::nullopt;
}

bool clashes_with_glibc(const Plan& plan) {
  if (contains(name_of(real_path(plan.host_compiler->path)), "-conda-"))
    return false;  // It brings its own headers.
  return toolkit::glibc_clash(plan.toolkit().release,
                              plan.switching.activation.home / "include/crt/math_functions.h")
      .has_value();
}

}  // namespace

Findings check_sources(const Plan& plan, const Environment& environment) {
  Findings findings;
  for (const Project& project : plan.work.projects) check_submodules(plan, project, findings);
  check_torch(plan, environment, findings);
  if (plan.options.python && (plan.work.installs || plan.framework))
    check_python_header(plan, environment, findings);
  return findings;
}

bool wants_other_compiler(const Plan& plan) {
  const Environment& base = plan.switching.base;
  if (!activation::named_compilers(base).empty() && plan.host_compiler)
    return false;  // The user's choice stands.
  const auto& compiler = plan.host_compiler;
  // Another would not be used while a variable sends nvcc to one that has gone.
  const auto is_nvccs = [](const std::string& variable) { return variable.starts_with("NVCC_"); };
  if (!compiler && std::ranges::any_of(activation::variables_naming_no_compiler(base), is_nvccs))
    return false;
  if (!compiler || !compiler->misfit(plan.toolkit()).empty() ||
      !contains(name_of(compiler->cxx_driver()), "++"))
    return true;
  const auto torchs = plan.framework && base.get("CXX").empty()
                          ? python::compiler_of_torch(plan.switching.switched())
                          : std::nullopt;
  return (torchs && python::TorchLimits::of(plan.options.python, plan.toolkit().release).refuse(*torchs)) ||
         clashes_with_glibc(plan);
}

Findings check_toolchain(const Plan& plan) {
  Findings findings;
  const Environment environment = plan.switching.switched();
  const toolkit::Install& toolkit = plan.toolkit();
  if (const auto broken = broken_compiler(plan, environment)) findings.push_back(*broken);
  for (const compat::Gpu& gpu : plan.targets.gpus) {
    const auto nearest = nearest_architecture({gpu.capability}, toolkit.release);
    if (!nearest || compat::cubin_runs(*nearest, gpu.capability, toolkit.release)) continue;
    findings.push_back(
        {.code = "build-arch-unsupported",
         .severity = Severity::warning,
         .message =
             fmt::format("CUDA {} cannot compile for {}, so the driver will compile its PTX at first use",
                         toolkit.release, gpu.describe()),
         .fix = plan.framework
                    ? ""
                    : plan.typed(Strings{compat::nearest_release_for(toolkit.release, {gpu}).string()})});
  }
  // The folder's own build goes round a stale cache, and torch's is kept apart.
  for (const Project& project : plan.work.command.empty() ? std::vector<Project>() : plan.work.projects) {
    for (const activation::StaleBuild& stale :
         activation::stale_builds(toolkit, project.folder, {}, std::nullopt)) {
      findings.push_back({.code = "stale-build-cache",
                          .severity = Severity::warning,
                          .message = fmt::format("CMake will go on using {} in that folder", stale.compiler),
                          .evidence = {stale.file.string()},
                          .fix = dialect::command_line(stale.remedy)});
    }
  }
  return findings;
}

}  // namespace cudaenv::build
