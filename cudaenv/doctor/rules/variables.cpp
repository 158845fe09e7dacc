// Misspelt variables, bad entries in path lists, and settings that did not reach this process.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

const Strings what_a_lost_folder_causes{"cuda-major-missing", "unversioned-so-missing",
                                        "library-not-on-path"};

/// Counts insertions, deletions, changes and swaps of neighbours.
bool within_edits(std::string_view left, std::string_view right, std::size_t edits) {
  if (left.empty() || right.empty()) return left.size() + right.size() <= edits;
  const auto rest_within = [&](std::size_t from_left, std::size_t from_right, std::size_t left_over) {
    return within_edits(left.substr(from_left), right.substr(from_right), left_over);
  };
  if (left[0] == right[0]) return rest_within(1, 1, edits);
  if (edits-- == 0) return false;
  const bool is_swap = left.substr(1).starts_with(right[0]) && right.substr(1).starts_with(left[0]);
  return rest_within(1, 0, edits) || rest_within(0, 1, edits) || rest_within(1, 1, edits) ||
         (is_swap && rest_within(2, 2, edits));
}

std::string meant_by(const std::string& name) {
  // These are other products' variables, one letter away from CUDA's.
  if (name.size() > 32 || starts_with_any(name, {"CUDF_", "CUDAQ_", "CUDAX_", "CUDD_", "CUDA_BIN"}))
    return {};
  for (const std::string_view known : {"LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES",
                                       "TORCH_CUDA_ARCH_LIST", "CUDAToolkit_ROOT"}) {
    // A longer name such as DYLD_LIBRARY_PATH is deliberate. CMake also reads CUDATOOLKIT_ROOT.
    if (contains(name, known) || name == "CUDATOOLKIT_ROOT") return {};
    const bool is_near = within_edits(lower(name), lower(known), known.size() > 10 ? 2 : 1);
    // Another product's initials before a whole name, as in TF_LIBRARY_PATH, are no slip.
    const bool has_own_initials =
        after(name, "_") == "LIBRARY_PATH" && !is_one_of(lower(before(name, "_")), {"dl", "ld"});
    if (is_near && !has_own_initials) return std::string(known);
  }
  return {};
}

void check_spelling(const Facts& facts, Reporter& report) {
  for (const auto& [name, value] : facts.environment.variables()) {
    const std::string meant = meant_by(name);
    if (meant.empty() || value.empty() || value == facts.environment.get(meant)) continue;
    report(warning, "env-var-mistake",
           fmt::format("Nothing reads {}; it looks like a misspelling of {}", name, meant),
           origin_of(facts, name), rename_variable(facts, name, meant),
           meant == "LD_LIBRARY_PATH" ? what_a_lost_folder_causes : Strings())
        .subjects = {meant};
  }
}

struct Flaw {
  std::string problem;
  std::string mended;  ///< Empty to drop the entry.
};

std::optional<Flaw> flaw_in(const std::string& entry, const Facts& facts) {
  if (entry.empty()) return Flaw{"an empty entry, which stands for whatever folder you are in"};
  if (entry.starts_with("~/"))
    return Flaw{entry + ", whose ~ was quoted and so never expanded", as_meant(facts, entry)};
  if (const std::string meant = as_meant(facts, entry); meant != entry && facts.at(meant).is_folder)
    return Flaw{entry + ", with brackets or spaces that are no part of the folder's name", meant};
  if (facts.at(entry).is_file)
    return Flaw{entry + ", which is a file and not a folder", fs::path(entry).parent_path().string()};
  // NVIDIA's images list two folders that only their older runtime makes.
  if (facts.at(entry).is_folder || starts_with_any(entry, {"/usr/local/nvidia/", "$ORIGIN", "${ORIGIN}"}))
    return std::nullopt;
  return Flaw{entry + ", which does not exist"};
}

bool names_cuda(const std::string& entry) {
  const auto is_named = [&](std::string_view product) { return contains(lower(entry), product); };
  return is_named("cuda") || contains(entry, "nvidia") ||
         std::ranges::any_of(toolkit::addon_components(), is_named);
}

/// Images without a compiler keep the PATH of those that have one.
bool is_expected_to_lack(const std::string& entry, const Facts& facts) {
  if (facts.at(entry).is_folder || name_of(entry) != "bin") return false;
  const fs::path root = fs::path(entry).parent_path();
  if (root == link::default_link && facts.link.type == link::LinkState::Type::absent)
    return facts.driver.in_container();
  const auto is_its_root = [&](const std::optional<Install>& toolkit) {
    return toolkit && toolkit->root == facts.real(root);
  };
  return is_its_root(facts.toolkit) || is_its_root(facts.link_toolkit);
}

void check_entries(const Facts& facts, Reporter& report) {
  for (const std::string name : {"LD_LIBRARY_PATH", "PATH"}) {
    std::map<std::string, std::string> mended;
    Strings problems;
    Evidence evidence;
    bool loses_folder = false;
    bool matters = false;
    for (const std::string& entry : facts.entries_of(name)) {
      const auto flaw = names_cuda(entry) || name != "PATH" ? flaw_in(entry, facts) : std::nullopt;
      if (!flaw || (name == "PATH" && is_expected_to_lack(entry, facts))) continue;
      const bool is_mended = !flaw->mended.empty();
      mended[entry] = flaw->mended;
      add_once(problems, flaw->problem);
      matters = matters || names_cuda(entry) || is_mended;
      loses_folder = loses_folder || (is_mended && name != "PATH");
      evidence.add(origin_of(facts, name, entry));
      if (is_mended && !facts.at(entry).is_file) evidence.add(origin_of(facts, name, flaw->mended));
    }
    if (problems.empty()) continue;
    const bool is_grave = matters || (name != "PATH" && includes(facts.entries_of(name), ""));
    const bool leaves_no_nvcc =
        name == "PATH" && facts.compilers.empty() &&
        std::ranges::none_of(mended, [&](const auto& one) { return facts.at(one.second).has_nvcc; });
    const Remedy then = leaves_no_nvcc ? switch_to_any_nvcc(facts) : Remedy();
    Finding& finding =
        report(is_grave ? warning : note, "env-var-mistake", name + " has " + join(problems, "; "), evidence,
               replace_entries(facts, name, mended) + then);
    finding.subjects = {name};
    if (loses_folder) finding.leads_to = what_a_lost_folder_causes;
    finding.incidental = !matters || (leaves_no_nvcc && then.empty());
  }
}

void check_preloads(const Facts& facts, Reporter& report) {
  const std::string name = "LD_PRELOAD";
  std::map<std::string, std::string> dropped;
  Strings missing;
  for (const std::string& entry : facts.entries_of(name)) {
    if (!entry.starts_with('/') || contains(entry, "$") || !names_cuda(entry) || facts.at(entry).is_file)
      continue;
    dropped[entry] = "";
    missing.push_back(entry);
  }
  if (missing.empty()) return;
  report(warning, "env-var-mistake",
         fmt::format("LD_PRELOAD has {}, which does not exist, so every program starts with a complaint",
                     join(missing, " and ")),
         origin_of(facts, name), replace_entries(facts, name, dropped))
      .subjects = {name};
}

void check_selection(const Facts& facts, Reporter& report) {
  if (const auto& failure = facts.selection_error)
    report(error, "selection-unavailable", failure->what(), failure->next_step(), meet_choice(facts));
  if (!facts.selection || facts.switched || facts.has_shims) return;
  const Install& wanted = facts.selection->toolkit();
  if (!facts.compilers.empty() && is_same_toolkit(facts.toolkit, wanted)) return;
  report(warning, "env-not-inherited",
         fmt::format("{} is asked for, but this process was never switched to it. The hook does not run "
                     "under sudo, cron or an editor; there, put `cudaenv exec --` before the command",
                     describe(wanted)),
         std::string(trim(facts.selection->choice.source(facts.places), " ()")), switch_to(facts, wanted));
}

void check_inheritance(const Facts& facts, Reporter& report) {
  if (!facts.compilers.empty() || facts.selection) return;
  const bool under_sudo = facts.environment.has("SUDO_USER");
  Strings evidence{"PATH=" + facts.environment.get("PATH")};
  std::string folder = under_sudo && facts.can_compile() ? (facts.toolkit_home / "bin").string() : "";
  for (const RcLine& line : facts.rc_lines) {
    if (line.variable != "PATH" || line.conditional) continue;
    for (const std::string& entry : split(line.value, ':')) {
      if (!entry.starts_with('/') || !facts.at(entry).has_nvcc) continue;
      folder = entry;
      evidence.push_back(line.describe());
    }
  }
  if (folder.empty()) return;
  report(warning, "env-not-inherited",
         under_sudo ? "sudo has reset PATH, so there is no nvcc; it is in " + folder +
                          ". Build without sudo, or pass PATH on with `sudo env PATH=\"$PATH\"`"
                    : "A start-up file puts " + folder +
                          " on PATH, but this process did not read that file, so it has no nvcc",
         evidence, put_first(facts, "PATH", folder));
}

}  // namespace

const Topic variable_rules{
    .always = {check_spelling, check_entries, check_preloads, check_selection, check_inheritance}};

}  // namespace cudaenv::doctor
