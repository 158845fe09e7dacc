// Misspelt variables, bad entries in path lists, and settings that did not reach this process.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

/// Insertions, deletions, changes and swaps of neighbours.
std::size_t edits_between(std::string_view left, std::string_view right) {
  std::vector<std::vector<std::size_t>> cost(left.size() + 1, std::vector<std::size_t>(right.size() + 1));
  for (std::size_t i = 0; i <= left.size(); ++i) {
    for (std::size_t j = 0; j <= right.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

std::string meant_by(const std::string& name) {
  // These are other products' variables, one letter away from CUDA's.
  if (name.size() > 32 || starts_with_any(name, {"CUDF_", "CUDAQ_", "CUDAX_", "CUDD_", "CUDA_BIN"}))
    return {};
  for (const std::string_view known : {"LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES",
                                       "TORCH_CUDA_ARCH_LIST", "CUDAToolkit_ROOT"}) {
    // A longer name such as DYLD_LIBRARY_PATH is deliberate. CMake also reads CUDATOOLKIT_ROOT.
    if (contains(name, known) || name == "CUDATOOLKIT_ROOT") return {};
    const bool is_near = edits_between(lower(name), lower(known)) <= (known.size() > 10 ? 2U : 1U);
    if (is_near && !name.ends_with("D_LIBRARY_PATH")) return std::string(known);
  }
  return {};
}

void check_spelling(const Facts& facts, Findings& findings) {
  for (const auto& [name, value] : facts.environment.variables()) {
    const std::string meant = meant_by(name);
    if (meant.empty() || value.empty() || value == facts.environment.get(meant)) continue;
    const bool is_list = meant == "LD_LIBRARY_PATH";
    Strings entries = split(value, ':');
    for (const std::string& entry : split(is_list ? facts.environment.get(meant) : "", ':'))
      add_once(entries, entry);
    std::erase(entries, "");
    findings.push_back(
        {"env-var-mistake", Severity::warning,
         fmt::format("Nothing reads {}; it looks like a misspelling of {}", name, meant),
         origin_of(facts, name),
         fmt::format("{}; {}", set_variable(facts, meant, join(entries, ":")), set_variable(facts, name, "")),
         is_list ? Strings{"cuda-major-missing", "unversioned-so-missing"} : Strings()});
  }
}

struct Flaw {
  std::string problem;
  std::string mended;  ///< Empty to drop the entry.
};

std::optional<Flaw> flaw_in(const std::string& entry, const Facts& facts) {
  if (entry.empty()) return Flaw{"an empty entry, which stands for whatever folder you are in"};
  if (entry.starts_with("~/"))
    return Flaw{fmt::format("{}, whose ~ was quoted and so never expanded", entry),
                fmt::format("{}{}", facts.places.home, entry.substr(1))};
  if (is_file(entry))
    return Flaw{entry + ", which is a file and not a folder", fs::path(entry).parent_path().string()};
  // NVIDIA's images list two folders that only their older runtime makes.
  if (is_folder(entry) || starts_with_any(entry, {"/usr/local/nvidia/", "$ORIGIN", "${ORIGIN}"}))
    return std::nullopt;
  return Flaw{entry + ", which does not exist"};
}

void check_entries(const Facts& facts, const std::string& name, Findings& findings) {
  const Strings entries =
      split(replace_all(facts.environment.get(name), name == "PATH" ? ":" : ";", ":"), ':');
  Finding finding{.code = "env-var-mistake",
                  .severity = Severity::note,
                  .evidence = origin_of(facts, name, "\n"),
                  .incidental = true};
  Strings mended;
  Strings problems;
  for (const std::string& entry : entries) {
    const bool is_cudas = contains(lower(entry), "cuda") || contains(lower(entry), "cudnn") ||
                          contains(entry, "nccl") || contains(entry, "nvidia");
    const std::optional<Flaw> flaw = is_cudas || name != "PATH" ? flaw_in(entry, facts) : std::nullopt;
    if (!flaw || !flaw->mended.empty()) mended.push_back(flaw ? flaw->mended : entry);
    if (!flaw) continue;
    add_once(problems, flaw->problem);
    if (is_cudas || entry.empty() || !flaw->mended.empty()) finding.severity = Severity::warning;
    if (is_cudas || !flaw->mended.empty()) finding.incidental = false;
    if (!flaw->mended.empty() && name != "PATH")
      finding.leads_to = {"cuda-major-missing", "unversioned-so-missing"};
    const std::string part = flaw->mended.empty() || is_file(entry) ? entry : flaw->mended;
    for (const std::string& line : origin_of(facts, name, part)) add_once(finding.evidence, line);
  }
  if (problems.empty()) return;
  finding.message = fmt::format("{} has {}", name, join(problems, "; "));
  finding.fix = set_variable(facts, name, join(mended, ":"));
  findings.push_back(std::move(finding));
}

void check_selection(const Facts& facts, Findings& findings) {
  if (facts.selection_error) {
    findings.push_back({"selection-unavailable",
                        Severity::error,
                        facts.selection_error->what(),
                        {facts.selection_error->next_step()}});
    return;
  }
  if (!facts.selection || facts.switched) return;
  const toolkit::Install& wanted = facts.selection->toolkit();
  const bool has_shims = std::ranges::any_of(facts.environment.folders("PATH"), [](const fs::path& folder) {
    return is_file(folder / ".shim-for");
  });
  if (has_shims || (!facts.compilers.empty() && facts.toolkit && facts.toolkit->same_place(wanted))) return;
  findings.push_back(
      {"env-not-inherited",
       Severity::warning,
       fmt::format("{} is asked for, but this process was never switched to it. The hook does not run under "
                   "sudo, cron or an editor; there, put `cudaenv exec --` before the command",
                   describe(wanted)),
       {std::string(trim(facts.selection->choice.source(facts.places), " ()"))},
       switch_to(facts, wanted)});
}

void check_inheritance(const Facts& facts, Findings& findings) {
  if (!facts.compilers.empty() || facts.selection) return;
  const bool under_sudo = facts.environment.has("SUDO_USER");
  Finding finding{.code = "env-not-inherited",
                  .severity = Severity::warning,
                  .evidence = {"PATH=" + facts.environment.get("PATH")}};
  fs::path folder = under_sudo && facts.can_compile() ? facts.toolkit_home / "bin" : fs::path();
  for (const RcLine& line : facts.rc_lines) {
    for (const std::string& entry :
         split(line.variable == "PATH" && !line.conditional ? line.value : "", ':')) {
      if (!entry.starts_with('/') || !is_program(entry + "/nvcc")) continue;
      folder = entry;
      finding.evidence.push_back(line.describe());
    }
  }
  if (folder.empty()) return;
  finding.message =
      under_sudo
          ? fmt::format(
                "sudo has reset PATH, so there is no nvcc; it is in {}. Build without sudo, or pass PATH on "
                "with `sudo env PATH=\"$PATH\"`",
                folder)
          : fmt::format(
                "A start-up file puts {} on PATH, but this process did not read that file, so it has no nvcc",
                folder);
  finding.fix = put_first(facts, "PATH", folder);
  findings.push_back(std::move(finding));
}

}  // namespace

void check_variables(const Facts& facts, Findings& findings) {
  check_spelling(facts, findings);
  check_entries(facts, "LD_LIBRARY_PATH", findings);
  check_entries(facts, "PATH", findings);
  check_selection(facts, findings);
  check_inheritance(facts, findings);
}

}  // namespace cudaenv::doctor
