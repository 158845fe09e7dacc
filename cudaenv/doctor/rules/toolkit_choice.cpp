// Whether PATH, CUDA_HOME and /usr/local/cuda agree on one toolkit.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "link/state.hpp"

namespace cudaenv::doctor {
namespace {

const Strings what_a_wrong_toolkit_causes{"toolkit-framework-mismatch",
                                          "host-compiler-or-glibc",
                                          "build-arch-unsupported",
                                          "mixed-toolkit-components",
                                          "toolkit-incomplete",
                                          "stale-build-cache",
                                          "conda-layout"};

bool holds_toolkit(const fs::path& folder) {
  return folder.is_absolute() &&
         (!first_existing(folder, {"bin/nvcc", "include/cuda_runtime.h", toolkit::view_mark}).empty() ||
          !expand(folder, "lib*/libcudart.so*").empty());
}

/// What a bad value was probably meant to be; empty to unset it.
std::string mended_home(const Facts& facts, const std::string& value) {
  const toolkit::Install* first =
      facts.compilers.empty() || !facts.compilers[0].toolkit ? nullptr : &*facts.compilers[0].toolkit;
  if (first != nullptr && first->standard) return first->root.string();
  if (first != nullptr) return {};
  for (const std::string& piece : split(value, ':')) {
    fs::path folder = piece.starts_with("~/") ? fmt::format("{}{}", facts.places.home, piece.substr(1))
                                              : std::string(trim(piece, " \r\"'"));
    for (int up = 0; up < 3 && !folder.empty(); ++up, folder = folder.parent_path()) {
      if (holds_toolkit(folder)) return folder.string();
    }
  }
  return facts.link_toolkit ? link::default_link : "";
}

void check_home_values(const Facts& facts, Findings& findings) {
  for (const std::string name :
       {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"}) {
    const std::string& value = facts.environment.get(name);
    const bool is_read = facts.home_toolkit && same_file(value, facts.toolkit_home);
    if (value.empty() || is_read || holds_toolkit(value)) continue;
    std::string problem =
        is_present(value) ? "names no toolkit's root" : "names a folder that does not exist";
    if (contains(value, ":")) problem = "was added to like PATH, but it must be one folder, with no colon";
    findings.push_back({"cuda-home-wrong", Severity::error,
                        fmt::format("{} {}. Builds will look for {}/bin/nvcc", name, problem, value),
                        origin_of(facts, name), set_variable(facts, name, mended_home(facts, value))});
  }
  const std::string& compiler = facts.environment.get("CUDACXX");
  if (!compiler.empty() && facts.environment.find_typed_program(compiler).empty() &&
      facts.environment.find_typed_program(std::string(before(compiler, " "))).empty()) {
    findings.push_back({"cuda-home-wrong", Severity::error,
                        "CUDACXX names no program, so CMake will find no CUDA compiler",
                        origin_of(facts, "CUDACXX"), set_variable(facts, "CUDACXX", "")});
  }
}

bool is_system_folder(const fs::path& folder) {
  return is_one_of(folder.string(), {"/bin", "/usr/bin", "/usr/local/bin"});
}

bool was_appended(const Facts& facts, const fs::path& folder) {
  return std::ranges::any_of(facts.rc_lines, [&](const RcLine& line) {
    return line.variable == "PATH" && line.appends() &&
           std::ranges::any_of(split(line.value, ':'),
                               [&](const std::string& entry) { return same_file(entry, folder); });
  });
}

bool is_active(const Facts& facts, const toolkit::Install& toolkit) {
  return facts.active_toolkit && facts.active_toolkit->same_place(toolkit);
}

/// The toolkit that the user evidently meant, when the first nvcc is another's.
const toolkit::Install* meant_instead(const Facts& facts, const CompilerOnPath& first) {
  const toolkit::Install& winner = *first.toolkit;
  if (facts.switched && facts.selection)
    return facts.selection->toolkit().same_place(winner) ? nullptr : &facts.selection->toolkit();
  if (is_active(facts, winner) || (facts.home_toolkit && facts.home_toolkit->same_place(winner)))
    return nullptr;
  const bool is_ambient = is_system_folder(first.path.parent_path());
  for (const CompilerOnPath& later : facts.compilers) {
    if (!later.toolkit || later.toolkit->release == winner.release) continue;
    const bool is_home = facts.home_toolkit && facts.home_toolkit->same_place(*later.toolkit);
    if (is_home || was_appended(facts, later.path.parent_path()) ||
        (is_ambient && later.toolkit->release > winner.release))
      return &*later.toolkit;
  }
  return is_ambient && facts.home_toolkit && facts.home_toolkit->has("nvcc") &&
                 facts.home_toolkit->release != winner.release
             ? &*facts.home_toolkit
             : nullptr;
}

void check_first_compiler(const Facts& facts, Findings& findings) {
  if (facts.compilers.empty() || !facts.compilers[0].toolkit) return;
  const CompilerOnPath& first = facts.compilers[0];
  const toolkit::Install& winner = *first.toolkit;
  Strings evidence = origin_of(facts, "PATH", first.path.parent_path().string());
  const bool home_differs = facts.home_toolkit && facts.home_toolkit->release != winner.release;
  if (home_differs && is_within(first.path, link::default_link)) return;  // The link's fault.
  if (const toolkit::Install* meant = meant_instead(facts, first)) {
    for (const CompilerOnPath& other : facts.compilers) {
      for (const std::string& line : origin_of(facts, "PATH", other.path.parent_path().string()))
        add_once(evidence, line);
    }
    findings.push_back({"nvcc-shadowed", Severity::warning,
                        fmt::format("{}, of CUDA {}, is first on PATH and hides {}", first.path,
                                    winner.release, describe(*meant)),
                        evidence, switch_to(facts, *meant), what_a_wrong_toolkit_causes});
  } else if (home_differs) {
    evidence = origin_of(facts, facts.home_variable);
    evidence.push_back(fmt::format("the first nvcc is {}", first.path));
    findings.push_back({"cuda-home-wrong", Severity::warning,
                        fmt::format("{} sends torch and other builds to {}, while PATH gives {}",
                                    facts.home_variable, describe(*facts.home_toolkit), describe(winner)),
                        evidence, switch_to(facts, winner), what_a_wrong_toolkit_causes});
  } else if (is_program("/usr/bin/nvcc") && !facts.environment.has("CUDACXX") &&
             !is_system_folder(first.path.parent_path())) {
    findings.push_back({"nvcc-shadowed",
                        Severity::note,
                        "CMake looks beside the C++ compiler before PATH, so it will take /usr/bin/nvcc",
                        {"CUDACXX is not set"},
                        set_variable(facts, "CUDACXX", first.path.string())});
  }
}

/// The entries of PATH and LD_LIBRARY_PATH that lead through the link.
Strings uses_of_link(const Facts& facts) {
  Strings evidence;
  for (const std::string name : {"PATH", "LD_LIBRARY_PATH"}) {
    for (const fs::path& folder : facts.environment.folders(name)) {
      if (facts.toolkit && is_within(real_path(folder), facts.toolkit->root)) break;
      if (is_within(folder, link::default_link)) append(evidence, origin_of(facts, name, folder.string()));
    }
  }
  return evidence;
}

std::string relink(const toolkit::Install& toolkit) {
  return as_owner_of("/usr/local", {this_program().string(), "link", toolkit.root.string()});
}

void check_link(const Facts& facts, Findings& findings) {
  const link::LinkState link = link::LinkState::of(link::default_link);
  if (link.type != link::LinkState::Type::link) return;
  Finding finding{
      "cuda-symlink", Severity::warning, "", {fmt::format("{} -> {}", link::default_link, link.target)}};
  const Strings uses = facts.switched ? Strings() : uses_of_link(facts);
  append(finding.evidence, uses);
  const toolkit::Install* whole = nullptr;
  if (!facts.link_toolkit || !facts.link_toolkit->has("nvcc"))
    whole = facts.installs.best([](const toolkit::Install& toolkit) {
      return toolkit.standard && toolkit.has("nvcc") && toolkit.kind == toolkit::Kind::system;
    });
  if (!is_folder(link::default_link) || (whole != nullptr && !uses.empty())) {
    finding.message =
        fmt::format("{}{}{}", link::default_link,
                    is_folder(link::default_link) ? " leads to a tree with no nvcc" : " leads nowhere",
                    link.automatic ? "; update-alternatives moves it whenever a package comes or goes" : "");
    finding.fix = whole != nullptr ? relink(*whole) : as_owner_of("/usr/local", {"rm", link::default_link});
    if (!uses.empty() || facts.environment.get(facts.home_variable) == link::default_link)
      finding.leads_to = {"cuda-home-wrong", "toolkit-incomplete", "cuda-major-missing"};
  } else if (facts.toolkit && facts.link_toolkit && facts.link_toolkit->release != facts.toolkit->release) {
    if (uses.empty() && (facts.switched || facts.toolkit->kind != toolkit::Kind::system)) return;
    finding.severity = uses.empty() ? Severity::note : Severity::warning;
    finding.message = fmt::format(
        "{} is CUDA {} but builds use {}{}", link::default_link, facts.link_toolkit->release,
        describe(*facts.toolkit),
        uses.empty() ? ", so scripts that name the link get another release" : ", so they mix two releases");
    finding.fix = uses.empty() ? relink(*facts.toolkit) : switch_to(facts, *facts.toolkit);
    finding.leads_to = {"mixed-toolkit-components"};
  } else if (facts.driver.in_container() && !link.group.empty() && facts.link_toolkit &&
             is_folder(fmt::format("{}/compat", link::default_link)) &&
             facts.driver.fit(facts.link_toolkit->release) == compat::DriverFit::too_old) {
    finding.message =
        "The link goes through update-alternatives, so the container runtime did not set up the compat "
        "driver. Make it direct in the image";
    finding.fix =
        as_owner_of("/usr/local", {"ln", "-sfn", facts.link_toolkit->root.string(), link::default_link});
  } else {
    return;
  }
  findings.push_back(std::move(finding));
}

}  // namespace

void check_toolkit_choice(const Facts& facts, Findings& findings) {
  check_link(facts, findings);
  check_home_values(facts, findings);
  check_first_compiler(facts, findings);
}

}  // namespace cudaenv::doctor
