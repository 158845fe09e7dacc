// Whether PATH, CUDA_HOME and /usr/local/cuda agree on one toolkit.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

using link::default_link;

const Strings what_a_wrong_toolkit_causes = words(
    "toolkit-framework-mismatch host-compiler-or-glibc build-arch-unsupported mixed-toolkit-components "
    "toolkit-incomplete stale-build-cache conda-layout");

/// What a bad value was probably meant to be; empty to unset it.
fs::path mended_home(const Facts& facts, const BadHome& home) {
  if (!facts.compilers.empty() && facts.compilers[0].toolkit)
    return facts.compilers[0].toolkit->standard ? facts.compilers[0].toolkit->root : "";
  return home.root_nearby.empty() && facts.link_toolkit ? default_link : home.root_nearby;
}

void check_home_values(const Facts& facts, Reporter& report) {
  for (const BadHome& home : facts.bad_homes) {
    const std::string& value = facts.environment.get(home.variable);
    const char* problem = home.exists ? "names no toolkit's root" : "names a folder that does not exist";
    if (contains(value, ":")) problem = "was added to like PATH, but it must be one folder, with no colon";
    const fs::path mended = mended_home(facts, home);
    report(error, "cuda-home-wrong",
           fmt::format("{} {}. Builds will look for {}/bin/nvcc", home.variable, problem, value),
           origin_of(facts, home.variable),
           replace_value(facts, home.variable, mended.string()) +
               (mended.empty() ? switch_to_any_nvcc(facts) : Remedy()));
  }
  if (!facts.has_bad_cudacxx) return;
  report(error, "cuda-home-wrong", "CUDACXX names no program, so CMake will find no CUDA compiler",
         origin_of(facts, "CUDACXX"), replace_value(facts, "CUDACXX", "") + switch_to_any_nvcc(facts));
}

bool is_in_system_folder(const CompilerOnPath& nvcc) {
  return is_one_of(nvcc.path.parent_path().string(), {"/bin", "/usr/bin", "/usr/local/bin"});
}

bool was_appended(const Facts& facts, const fs::path& folder) {
  const auto is_it = [&](const std::string& entry) { return facts.real(entry) == facts.real(folder); };
  return std::ranges::any_of(facts.rc_lines, [&](const RcLine& line) {
    return line.variable == "PATH" && line.appends() && std::ranges::any_of(split(line.value, ':'), is_it);
  });
}

/// The toolkit that the user evidently meant, when the first nvcc is another's.
const Install* meant_instead(const Facts& facts, const CompilerOnPath& first) {
  const Install& winner = *first.toolkit;
  const std::optional<Install>& home = facts.home_toolkit;
  if (facts.switched && facts.selection)
    return facts.selection->toolkit().same_place(winner) ? nullptr : &facts.selection->toolkit();
  if (is_same_toolkit(facts.active_toolkit, winner) || is_same_toolkit(home, winner)) return nullptr;
  for (const CompilerOnPath& later : facts.compilers) {
    if (!later.toolkit || later.toolkit->release == winner.release) continue;
    if (is_same_toolkit(home, *later.toolkit) || was_appended(facts, later.path.parent_path()) ||
        (is_in_system_folder(first) && later.toolkit->release > winner.release))
      return &*later.toolkit;
  }
  const bool home_has_another = home && home->has("nvcc") && home->release != winner.release;
  return is_in_system_folder(first) && home_has_another ? &*home : nullptr;
}

void check_first_compiler(const Facts& facts, Reporter& report) {
  if (facts.compilers.empty() || !facts.compilers[0].toolkit) return;
  const CompilerOnPath& first = facts.compilers[0];
  const Install& winner = *first.toolkit;
  const bool home_differs = facts.home_toolkit && facts.home_toolkit->release != winner.release;
  if (home_differs && is_within(first.path, default_link)) return;  // The link's fault.
  if (const Install* meant = meant_instead(facts, first)) {
    Evidence evidence;
    for (const CompilerOnPath& nvcc : facts.compilers)
      evidence.add(origin_of(facts, "PATH", nvcc.path.parent_path()));
    report(warning, "nvcc-shadowed",
           fmt::format("{}, of CUDA {}, is first on PATH and hides {}", first.path, winner.release,
                       describe(*meant)),
           evidence, switch_to(facts, *meant), what_a_wrong_toolkit_causes);
  } else if (home_differs) {
    report(warning, "cuda-home-wrong",
           fmt::format("{} sends torch and other builds to {}, while PATH gives {}", facts.home_variable,
                       describe(*facts.home_toolkit), describe(winner)),
           {origin_of(facts, facts.home_variable), "the first nvcc is " + first.path.string()},
           switch_to(facts, winner), what_a_wrong_toolkit_causes);
  } else if (facts.at("/usr/bin").has_nvcc && !facts.environment.has("CUDACXX") &&
             !is_in_system_folder(first)) {
    report(note, "nvcc-shadowed",
           "CMake looks beside the C++ compiler before PATH, so it will take /usr/bin/nvcc",
           "CUDACXX is not set", Remedy::set("CUDACXX", first.path.string()));
  }
}

/// nvcc runs its own, but XLA, Numba and some Makefiles take the first on PATH.
void check_first_ptxas(const Facts& facts, Reporter& report) {
  const auto& [path, release] = facts.first_ptxas;
  const Import* leader = facts.gpu_framework();
  const bool is_for_xla = !facts.can_compile() && leader != nullptr && leader->framework.uses_xla;
  const Version wanted = facts.can_compile() ? facts.toolkit->release
                         : is_for_xla        ? leader->framework.cuda
                                             : Version();
  const bool is_beside_nvcc =
      !facts.compilers.empty() && facts.compilers[0].path.parent_path() == path.parent_path();
  if (release.empty() || release >= wanted || (is_beside_nvcc && !is_for_xla)) return;
  report(warning, is_for_xla ? "jit-tool-missing-or-old" : "mixed-toolkit-components",
         fmt::format("{}, of CUDA {}, is the first ptxas on PATH, and cannot read the PTX of CUDA {}", path,
                     release, wanted),
         origin_of(facts, "PATH", path.parent_path()),
         is_for_xla ? get_toolkit(facts, {.suits =
                                              [&](const Install& other) {
                                                return other.release >= wanted &&
                                                       other.release[0] == wanted[0];
                                              }})
                    : switch_to(facts, *facts.toolkit));
}

/// The entries of PATH and LD_LIBRARY_PATH that lead through the link.
Strings uses_of_link(const Facts& facts) {
  Strings evidence;
  for (const std::string name : {"PATH", "LD_LIBRARY_PATH"}) {
    for (const fs::path& folder : facts.environment.folders(name)) {
      if (facts.toolkit && is_within(facts.at(folder).real, facts.toolkit->root)) break;
      if (is_within(folder, default_link)) append(evidence, origin_of(facts, name, folder));
    }
  }
  return evidence;
}

void check_link(const Facts& facts, Reporter& report) {
  if (facts.link.type != link::LinkState::Type::link) return;
  const std::optional<Install>& linked = facts.link_toolkit;
  const Strings uses = facts.switched ? Strings() : uses_of_link(facts);
  const auto as_owner = [&](const Strings& command) { return as_owner_of(facts, "/usr/local", command); };
  const auto relink = [&](const Install& to) {
    return runs_here(facts, to.release) ? as_owner({facts.program.string(), "link", to.root.string()})
                                        : Remedy();
  };
  const Install* whole = best_toolkit(facts, [&](const Install& other) {
    return !(linked && linked->has("nvcc")) && other.standard && other.has("nvcc") &&
           other.kind == toolkit::Kind::system;
  });
  const Evidence evidence{fmt::format("{} -> {}", default_link, facts.link.target), uses};
  const bool is_folder = facts.at(default_link).is_folder;
  if (!is_folder || (whole != nullptr && !uses.empty())) {
    const bool is_used = !uses.empty() || facts.environment.get(facts.home_variable) == default_link;
    const char* where = is_folder ? "to a tree with no nvcc" : "nowhere";
    const char* reason =
        facts.link.automatic ? "; update-alternatives moves it whenever a package comes or goes" : "";
    report(warning, "cuda-symlink", fmt::format("{} leads {}{}", default_link, where, reason), evidence,
           whole != nullptr ? relink(*whole) : as_owner({"rm", default_link}),
           words(is_used ? "cuda-home-wrong toolkit-incomplete cuda-major-missing" : ""));
  } else if (facts.toolkit && linked && linked->release != facts.toolkit->release) {
    if (uses.empty() && (facts.switched || facts.toolkit->kind != toolkit::Kind::system)) return;
    report(
        uses.empty() ? note : warning, "cuda-symlink",
        fmt::format(
            "{} is CUDA {} but builds use {}, so {}", default_link, linked->release, describe(*facts.toolkit),
            uses.empty() ? "scripts that name the link get another release" : "they mix two releases"),
        evidence, uses.empty() ? relink(*facts.toolkit) : switch_to(facts, *facts.toolkit),
        {"mixed-toolkit-components"});
  } else if (facts.driver.in_container() && !facts.link.group.empty() && linked &&
             facts.at("/usr/local/cuda/compat").is_folder &&
             facts.driver.fit(linked->release) == DriverFit::too_old) {
    report(warning, "cuda-symlink",
           "The link goes through update-alternatives, so the container runtime did not set up the compat "
           "driver. Make it direct in the image",
           evidence, as_owner({"ln", "-sfn", linked->root.string(), default_link}));
  }
}

}  // namespace

const Topic choice_rules{.always = {check_link, check_home_values, check_first_compiler, check_first_ptxas}};

}  // namespace cudaenv::doctor
