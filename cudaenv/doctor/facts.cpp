#include "doctor/facts.hpp"

#include "activation/record.hpp"
#include "link/state.hpp"
#include "probe/compiler_check.hpp"
#include "probe/verify.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {
namespace {

/// Under sudo, the start-up files that matter are the caller's.
fs::path home_of_user(const Environment& environment, const Places& places) {
  if (!sudo_caller(environment)) return places.home;
  for (const std::string& line : split(read_or_empty("/etc/passwd"), '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() > 5 && fields[0] == environment.get("SUDO_USER")) return fields[5];
  }
  return places.home;
}

std::optional<toolkit::Install> toolkit_owning(const fs::path& file, std::string_view place) {
  for (const toolkit::Install& install : toolkit::read_installs_around(file)) {
    if (install.is_toolkit() && same_file(toolkit::contents_of(install).find(place), file)) return install;
  }
  return std::nullopt;
}

/// The toolkit in a folder, or behind it when it is a view or has only a wrapper.
std::optional<toolkit::Install> toolkit_at(const fs::path& home, const probe::VerifyOptions& options) {
  if (!home.is_absolute() || !is_folder(home)) return std::nullopt;
  if (is_program(home / "bin/nvcc")) {
    if (auto toolkit = toolkit_owning(probe::compiler_behind(home / "bin/nvcc", options), "bin/nvcc"))
      return toolkit;
  }
  if (is_file(home / toolkit::view_mark)) {
    for (const fs::path& cudart : expand(home, "lib/libcudart.so.*"))
      return toolkit_owning(real_path(cudart), "lib/" + name_of(cudart));
  }
  for (const toolkit::Install& install : toolkit::read_installs(home)) {
    if (install.is_toolkit() && install.layout != toolkit::Layout::wheels) return install;
  }
  return std::nullopt;
}

std::vector<CompilerOnPath> compilers_on_path(const probe::VerifyOptions& options) {
  std::vector<CompilerOnPath> found;
  for (const fs::path& folder : options.environment.folders("PATH")) {
    const fs::path nvcc = folder / "nvcc";
    const auto is_same = [&](const CompilerOnPath& other) { return same_file(other.path, nvcc); };
    // A shim would build its views if it were run; it follows the selection anyway.
    if (!is_program(nvcc) || is_file(folder / ".shim-for") || std::ranges::any_of(found, is_same)) continue;
    const bool stands_in = is_file(folder / ".stand-in");
    found.push_back({nvcc, stands_in ? toolkit_at(folder.parent_path(), options)
                                     : toolkit_owning(probe::compiler_behind(nvcc, options), "bin/nvcc")});
  }
  return found;
}

void gather_selection(Facts& facts) {
  try {
    registry::Registry registry(facts.places);
    const selection::Choice choice = selection::standing_choice(facts.environment, facts.places);
    registry.entries();
    facts.selection = selection::Selector(facts.environment, facts.places, registry, facts.python)
                          .select(choice, selection::Scanning::once_if_needed);
  } catch (const Error& error) {
    facts.selection_error = error;
  }
}

void gather_toolkits(Facts& facts, const probe::VerifyOptions& options) {
  const Environment& environment = facts.environment;
  facts.compilers = compilers_on_path(options);
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (!environment.get(name).empty()) facts.home_variable = name;
  }
  const fs::path home = environment.get(facts.home_variable);
  facts.home_toolkit = toolkit_at(home, options);
  facts.link_toolkit = toolkit_at(link::default_link, options);
  facts.active_toolkit = toolkit_at(environment.get("CONDA_PREFIX"), options);
  if (facts.home_toolkit) {
    facts.toolkit = facts.home_toolkit;
    facts.toolkit_home = home;
  } else if (!facts.compilers.empty()) {
    facts.toolkit = facts.compilers[0].toolkit;
    facts.toolkit_home = facts.compilers[0].path.parent_path().parent_path();
  } else if (facts.link_toolkit) {
    facts.toolkit = facts.link_toolkit;
    facts.toolkit_home = link::default_link;
  }
}

void probe_toolkit(Facts& facts, probe::VerifyOptions options) {
  if (facts.toolkit) {
    const bool is_selected =
        facts.switched && facts.selection && facts.selection->toolkit().same_place(*facts.toolkit);
    options.expected = is_selected ? facts.selection->combination : toolkit::Combination{*facts.toolkit};
    facts.toolkit_files = toolkit::contents_of(*options.expected);
  }
  Strings path;
  for (const fs::path& folder : facts.environment.folders("PATH")) {
    if (!is_file(folder / ".shim-for")) path.push_back(folder.string());
  }
  options.environment.set("PATH", join(path, ":"));
  options.extra_libraries = {"nccl"};
  facts.report = probe::verify(options);
  if (!facts.can_compile()) return;
  facts.host_compiler = activation::compiler_of_nvcc(*facts.toolkit, facts.environment);
  facts.named_compilers = activation::named_compilers(facts.environment);
  facts.torch_limits = python::TorchLimits::of(facts.python, facts.toolkit->release);
  if (facts.torch_limits.exist()) facts.torch_compiler = python::compiler_of_torch(facts.environment);
  facts.stale_builds =
      activation::stale_builds(*facts.toolkit, working_folder(), facts.environment, facts.python);
}

fs::path sign_of_compiling(const Facts& facts) {
  for (const Import& one : facts.imports) {
    if (!one.cached_extensions.empty()) return one.cached_extensions[0];
  }
  const fs::path setup = working_folder() / "setup.py";
  return contains(read_or_empty(setup), "CUDAExtension") ? setup : fs::path();
}

}  // namespace

const Import* Facts::gpu_framework(std::string_view name) const {
  for (const Import& one : imports) {
    if (!one.framework.cuda.empty() && (name.empty() || one.framework.name == name)) return &one;
  }
  return nullptr;
}

Facts gather_facts(const Environment& environment, const std::optional<python::Python>& python,
                   dialect::Shell shell, compat::Gpus named) {
  Facts facts{.environment = environment,
              .places = read_only_places(environment),
              .shell = shell,
              .installs = KnownInstalls(environment),
              .switched = environment.has(activation::record_variable),
              .python = python};
  const fs::path home = home_of_user(environment, facts.places);
  facts.rc_lines = read_rc_lines(environment, home);
  facts.has_hook = !sudo_caller(environment) && rc_has_hook(environment, home);
  const probe::VerifyOptions options{.environment = environment,
                                     .python = python,
                                     .owns_library_path = false,
                                     .temporary = facts.places.temporary};
  facts.driver = machine::ask_driver(environment, machine::DriverQuestion::devices_and_nvml);
  facts.gpus = named.empty() ? machine::gpus_of_machine(facts.driver) : std::move(named);
  gather_selection(facts);
  gather_toolkits(facts, options);
  probe_toolkit(facts, options);
  if (python) {
    facts.imports = gather_imports(*python, environment, !facts.gpus.empty());
    facts.distributions = distributions_of(*python);
  }
  facts.sign_of_compiling = sign_of_compiling(facts);
  return facts;
}

}  // namespace cudaenv::doctor
