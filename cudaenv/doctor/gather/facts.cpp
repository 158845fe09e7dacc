#include <unistd.h>

#include "activation/record.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/gather/gather.hpp"
#include "doctor/remedies/remedies.hpp"
#include "machine/resources.hpp"
#include "probe/verify.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {
namespace {

/// Under sudo, the start-up files that matter are the caller's.
fs::path home_of_user(const Facts& facts) {
  if (!sudo_caller(facts.environment)) return facts.places.home;
  for (const std::string& line : split(read_or_empty("/etc/passwd"), '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() > 5 && fields[0] == facts.environment.get("SUDO_USER")) return fields[5];
  }
  return facts.places.home;
}

void look_at_entries(Facts& facts) {
  for (const std::string& entry : facts.entries_of("LD_PRELOAD")) look_at(facts, entry);
  for (const std::string name : {"PATH", "LD_LIBRARY_PATH"}) {
    for (const std::string& entry : facts.entries_of(name)) {
      look_at(facts, entry);
      look_at(facts, as_meant(facts, entry));
      look_at(facts, absolute_path(entry));  // As the loader and `Environment::folders` spell it.
    }
    for (const RcLine& line : facts.rc_lines) {
      for (const std::string& entry : split(line.variable == name ? line.value : "", ':'))
        look_at(facts, std::string(before(entry, "$")));
    }
  }
}

void gather_selection(Facts& facts) {
  std::optional<selection::Choice> asked;
  try {
    registry::Registry registry(facts.places);
    const selection::Choice choice = selection::standing_choice(facts.environment, facts.places);
    registry.entries();
    asked = choice;
    facts.selection = selection::Selector(facts.environment, facts.places, registry, facts.python)
                          .select(choice, selection::Scanning::once_if_needed);
  } catch (const Error& failure) {
    facts.selection_error = failure;
    if (failure.kind() == Error::Kind::failed) facts.unmet_choice = asked;
  }
}

/// Gives the files of the toolkit that builds get, with its add-ons.
Contents run_probe(Facts& facts, VerifyOptions options) {
  if (facts.toolkit) options.expected = toolkit::Combination{*facts.toolkit};
  if (facts.switched && facts.selection && is_same_toolkit(facts.toolkit, facts.selection->toolkit()))
    options.expected = facts.selection->combination;
  Strings path;
  for (const fs::path& folder : facts.environment.folders("PATH")) {
    const bool holds_shims = is_file(folder / ".shim-for");
    facts.has_shims = facts.has_shims || holds_shims;
    if (!holds_shims) path.push_back(folder.string());
  }
  options.environment.set("PATH", join(path, ":"));
  options.extra_libraries = toolkit::addon_components();
  options.driver = facts.driver;
  facts.report = verify(options);
  return options.expected ? contents_of(*options.expected) : Contents();
}

/// Only a fault makes the search for toolkits worth while.
bool needs_choices(Facts& facts) {
  const bool link_has_nvcc = facts.link_toolkit && facts.link_toolkit->has("nvcc");
  if (facts.link.type == link::LinkState::Type::link && !link_has_nvcc) return true;
  const Strings mended_without_toolkit = words(
      "wsl-libcuda wrong-libcuda driver-not-usable selection-unavailable env-var-mistake "
      "wheel-file-collision ld-path-shadows-wheel stale-build-cache cxx-abi-mismatch wheel-missing-sm "
      "framework-without-gpu project-cuda-differs smi-is-not-toolkit");
  facts.is_trial = true;
  const Findings findings = diagnose(facts);
  facts.is_trial = false;
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return !includes(mended_without_toolkit, finding.code) ||
           (facts.compilers.empty() && includes(finding.subjects, "PATH"));
  });
}

Strings lost_names(const Facts& facts) {
  Strings names;
  for (const Import& one : facts.imports) {
    for (const Library& library : one.loads) {
      if (library.path.empty() && is_gpu_library(library.name)) names.push_back(library.name);
    }
  }
  for (const Package& package : facts.packages) {
    for (const NativeFile& file : package.files) {
      append(names, file.linked_in_vain);
      append(names, file.opened_in_vain);
    }
  }
  return names;
}

}  // namespace

const Import* Facts::gpu_framework(std::string_view name) const {
  for (const Import& one : imports) {
    if (!one.framework.cuda.empty() && (name.empty() || one.framework.name == name)) return &one;
  }
  return nullptr;
}

PathFacts& look_at(Facts& facts, const fs::path& path) {
  const auto [known, is_new] = facts.paths.try_emplace(path);
  if (is_new && !path.empty()) {
    known->second = {real_path(path), is_file(path), is_folder(path), ::access(path.c_str(), W_OK) == 0,
                     is_program(path / "nvcc")};
  }
  return known->second;
}

Facts gather_facts(const Environment& environment, const std::optional<Python>& python, dialect::Shell shell,
                   Gpus named) {
  Facts facts{.environment = environment,
              .places = read_only_places(environment),
              .shell = shell,
              .program = this_program(),
              .gpus = std::move(named),
              .switched = environment.has(activation::record_variable),
              .python = python};
  const VerifyOptions options{.environment = environment,
                              .python = python,
                              .owns_library_path = false,
                              .temporary = facts.places.temporary};
  gather_rc_lines(facts, home_of_user(facts));
  look_at_entries(facts);
  facts.naming_no_compiler = activation::variables_naming_no_compiler(environment);
  facts.tmpdir_fault = machine::fault_of_tmpdir(environment);
  gather_installer(facts);
  gather_driver(facts);
  gather_selection(facts);
  gather_toolkits(facts, options);
  const Contents files = run_probe(facts, options);
  if (facts.can_compile()) gather_build(facts, files, options);
  gather_libraries(facts, files);
  if (python) {
    const std::vector<Framework> frameworks = frameworks_of(*python);
    gather_distributions(facts, frameworks);
    gather_python(facts, frameworks);
    gather_package_needs(facts);
  }
  gather_project(facts);
  const fs::path setup = working_folder() / "setup.py";
  if (facts.sign_of_compiling.empty() && contains(read_or_empty(setup), "CUDAExtension"))
    facts.sign_of_compiling = setup;
  facts.is_in_project =
      !first_existing(working_folder(), words("setup.py pyproject.toml CMakeLists.txt Makefile")).empty();
  if (needs_choices(facts)) gather_choices(facts);
  gather_stray_copies(facts, lost_names(facts));
  return facts;
}

}  // namespace cudaenv::doctor
