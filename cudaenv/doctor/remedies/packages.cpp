// Remedies that install packages: Python's, and the system's.

#include "doctor/remedies/remedies.hpp"

namespace cudaenv::doctor {
namespace {

std::string public_version(const std::string& version) { return std::string(before(version, "+")); }

Strings joined(Strings first, const Strings& second) {
  append(first, second);
  return first;
}

/// The framework's own index for that CUDA, whose address uv knows.
Remedy from_own_index(const Facts& facts, const Version& cuda, const Strings& reinstalled,
                      const Strings& wanted) {
  const std::string python = facts.python->interpreter.string();
  const bool has_uv = includes(facts.programs, "uv");
  Strings command =
      joined(has_uv ? Strings{"uv"} : Strings{python, "-m", "uv"}, {"pip", "install", "--python", python});
  for (const std::string& name : reinstalled) append(command, {"--reinstall-package", name});
  command.push_back(fmt::format("--torch-backend=cu{}{}", cuda[0], cuda[1]));
  return (has_uv ? Remedy() : pip(facts, {"install", "uv"})) + Remedy::run(joined(command, wanted));
}

bool is_on_default_index(const Facts& facts, const python::FrameworkBuild& build,
                         const Framework& framework) {
  const Version& python = facts.python_version;
  const bool has_python = python.empty() || (python >= build.oldest_python &&
                                             (build.newest_python.empty() || python <= build.newest_python));
  const Version installed = Version::leading(framework.version);
  const bool has_version =
      build.last_version.empty() || (!installed.empty() && installed <= build.last_version);
  return !build.requirement.empty() && has_python && has_version;
}

bool build_runs_here(const Facts& facts, const python::FrameworkBuild& build) {
  const auto runs_on = [&](const Gpu& gpu) {
    if (build.newest_gpu != 0)
      return gpu.capability >= build.oldest_gpu && gpu.capability <= build.newest_gpu;
    return compat::nearest_release_for({build.cuda[0], 99}, {gpu})[0] == build.cuda[0];
  };
  return facts.driver.fit(build.cuda) != DriverFit::too_old && std::ranges::all_of(facts.gpus, runs_on);
}

const python::FrameworkBuild* best_build(const Facts& facts, const Framework& framework,
                                         const Version& preferred) {
  const bool follows_toolkit =
      framework.builds_extensions && facts.can_compile() && !facts.sign_of_compiling.empty();
  const auto merit = [&](const python::FrameworkBuild& build) {
    const bool is_at_hand = includes(facts.programs, "uv") || is_on_default_index(facts, build, framework);
    const bool is_limited = facts.driver.fit({build.cuda[0], build.cuda[1]}) == DriverFit::limited;
    return std::tuple(follows_toolkit && build.cuda[0] == facts.toolkit->release[0], !is_limited, is_at_hand,
                      preferred.empty() || build.cuda <= preferred);
  };
  const python::FrameworkBuild* best = nullptr;
  for (const python::FrameworkBuild& build : framework.builds) {
    const bool is_installed = !framework.cuda.empty() && build.cuda.agrees_with(framework.cuda);
    // An index's last build is no newer than the default index's, where that has a limit.
    const bool exists = is_on_default_index(facts, build, framework) ||
                        (framework.has_index_per_build && build.requirement.empty());
    if (is_installed || !exists || !build_runs_here(facts, build)) continue;
    if (best == nullptr || merit(build) >= merit(*best)) best = &build;
  }
  return best;
}

}  // namespace

Remedy pip(const Facts& facts, const Strings& arguments) {
  const std::string python = facts.python ? facts.python->interpreter.string() : "python3";
  if (facts.installer == Installer::uv) {
    Strings command{"uv", "pip", arguments[0], "--python", python};
    std::copy_if(arguments.begin() + 1, arguments.end(), std::back_inserter(command),
                 [](const std::string& word) { return word != "-y"; });
    return Remedy::run(command);
  }
  return (facts.installer == Installer::none ? Remedy::run({python, "-m", "ensurepip"}) : Remedy()) +
         Remedy::run(joined({python, "-m", "pip"}, arguments));
}

Remedy reinstall(const Facts& facts, const Distribution& package) {
  const bool is_from_index =
      package.is_published && !facts.python_is_condas && !contains(package.version, "+");
  if (!is_from_index && !package.name.starts_with("nvidia-")) return {};
  return pip(facts, {"install", "--force-reinstall", "--no-deps", package.name + "==" + package.version});
}

Remedy keep_only(const Facts& facts, const std::string& kept, const Strings& dropped) {
  // Removing the others takes the shared files along, so it is installed once more afterwards.
  const Remedy again = pip(facts, {"install", "--force-reinstall", "--no-deps", kept});
  return again + pip(facts, joined({"uninstall", "-y"}, dropped)) + again;
}

Remedy install_build(const Facts& facts, const Framework& framework, const Version& preferred) {
  const python::FrameworkBuild* build = best_build(facts, framework, preferred);
  const std::string& plain = framework.pip_name();
  if (build == nullptr || !facts.python)
    return {.obstacle =
                fmt::format("cudaenv knows no build of {} for this driver, GPU and Python that an installer "
                            "finds unaided; see that project's own instructions",
                            plain)};
  if (framework.has_index_per_build) {
    Strings companions;
    for (const Package& package : facts.packages) {
      const Distribution& other = package.distribution;
      if (!framework_pin(other, framework).empty() || framework.companions.contains(other.name))
        companions.push_back(other.name);
    }
    const Strings all = joined({plain}, companions);
    if (includes(facts.programs, "uv") || build->requirement.empty())
      return from_own_index(facts, build->cuda, all, all);
    return pip(facts, joined({"install", "--force-reinstall", build->requirement}, companions));
  }
  const std::string wanted = replace_all(build->requirement, "{}", public_version(framework.version));
  Strings others;
  for (const Distribution& other : facts.distributions) {
    const bool is_rival = framework.builds_share_folder && other.family == plain &&
                          other.name != wanted.substr(0, wanted.find_first_of("[<=>"));
    const bool is_old_plugin = other.name.starts_with(fmt::format("{}-cuda{}-", plain, framework.cuda[0]));
    if (is_rival || is_old_plugin) others.push_back(other.name);
  }
  Remedy remedy = pip(facts, {"install", "--upgrade", wanted});
  if (others.empty()) return remedy;
  remedy = remedy + pip(facts, joined({"uninstall", "-y"}, others));
  return framework.builds_share_folder
             ? remedy + pip(facts, {"install", "--force-reinstall", "--no-deps", wanted})
             : remedy;
}

std::string framework_pin(const Distribution& package, const Framework& framework) {
  for (const Dependency& dependency : package.dependencies) {
    if (dependency.name == framework.pip_name() && dependency.extra.empty() &&
        !contains(dependency.text, ","))
      return public_version(std::string(after(dependency.text, "==")));
  }
  return {};
}

Remedy match_companion(const Facts& facts, const Distribution& package, const Framework& framework) {
  const Version version = Version::leading(framework.version);
  std::string wanted = package.name;
  if (const auto known = framework.companions.find(package.name);
      known != framework.companions.end() && known->second.contains(version[0]))
    wanted += fmt::format("==0.{}.*", version[1] + known->second.at(version[0]));
  // The installer finds the release that takes this framework.
  const Strings both{wanted, framework.pip_name() + "==" + public_version(framework.version)};
  const Distribution* own = facts.distribution_of(framework);
  if (framework.has_index_per_build && own != nullptr && contains(own->version, "+cu"))
    return from_own_index(facts, framework.cuda, {package.name}, both);
  // A build of the right version from another index would satisfy the installer.
  const Remedy replace =
      contains(package.version, "+") && framework_pin(package, framework) == public_version(framework.version)
          ? pip(facts, {"install", "--force-reinstall", "--no-deps",
                        package.name + "==" + public_version(package.version)})
          : Remedy();
  return replace.empty() ? pip(facts, joined({"install", "--upgrade"}, both)) : replace;
}

Remedy rebuild(const Facts& facts, const Distribution& package) {
  if (package.version.empty() || (package.is_published && package.source.empty())) return {};
  // An index may have a stranger's package of that name.
  if (!package.other_origin.empty()) {
    return {.obstacle =
                fmt::format("It came from {}, so get that source, and install it under `cudaenv build`",
                            package.other_origin)};
  }
  Strings install{"install", "--force-reinstall", "--no-deps", "--no-cache-dir"};
  if (package.is_editable) install.emplace_back("-e");
  append(install, package.source.empty() ? Strings{"--no-binary", package.name,
                                                   package.name + "==" + public_version(package.version)}
                                         : Strings{package.source});
  Remedy remedy = pip(facts, install);
  Strings& command = remedy.actions.back().words;
  command = joined({"cudaenv", "build", "--"}, command);
  return remedy;
}

Strings wheels_lacked_by(const Facts& facts, const Distribution& package) {
  Strings lacked;
  for (const Dependency& dependency : package.dependencies) {
    const bool is_nvidias = dependency.name == "cuda-toolkit" ||
                            (dependency.name.starts_with("nvidia-") && dependency.name != "nvidia-ml-py");
    if (is_nvidias && dependency.extra.empty() && facts.distribution(dependency.name) == nullptr)
      lacked.push_back(dependency.text);
  }
  return lacked;
}

Remedy install_libstdcxx(const Facts& facts) {
  if (!facts.python_is_condas) return {};
  const auto client = std::ranges::find_first_of(facts.programs, words("mamba micromamba conda"));
  return Remedy::run({client == facts.programs.end() ? "conda" : *client, "install", "-y", "-p",
                      facts.python->prefix.string(), "-c", "conda-forge", "libstdcxx-ng"});
}

Remedy install_system_package(const Facts& facts, const std::string& debian, const std::string& fedora) {
  const bool has_dnf = includes(facts.programs, "dnf") && !includes(facts.programs, "apt-get");
  return {
      {{Action::Kind::by_hand, {"sudo", has_dnf ? "dnf" : "apt-get", "install", has_dnf ? fedora : debian}}}};
}

Remedy as_owner_of(const Facts& facts, const fs::path& folder, Strings command) {
  // Even where the user may, a change to the system's folders is left to them.
  if (!facts.at(folder).is_writable) command.insert(command.begin(), "sudo");
  const bool is_own =
      !facts.places.home.empty() && is_within(folder, facts.places.home) && command[0] != "sudo";
  return {{{is_own ? Action::Kind::command : Action::Kind::by_hand, command}}};
}

}  // namespace cudaenv::doctor
