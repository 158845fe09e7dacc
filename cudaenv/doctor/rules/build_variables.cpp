// Mistakes in the variables that only builds read.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

constexpr const char* mistake = "env-var-mistake";

void check_tmpdir(const Facts& facts, Reporter& report) {
  if (facts.tmpdir_fault.empty()) return;
  report(warning, mistake, fmt::format("TMPDIR {}, so nvcc will fail", facts.tmpdir_fault),
         origin_of(facts, "TMPDIR"), replace_value(facts, "TMPDIR", ""))
      .subjects = {"TMPDIR"};
}

/// A conda environment or a module that has gone leaves several at once, so they share one fix.
void check_missing_compilers(const Facts& facts, Reporter& report) {
  const Strings& names = facts.naming_no_compiler;
  if (names.empty() || (!facts.can_compile() && facts.gpu_framework() == nullptr)) return;
  Evidence evidence;
  Remedy remedy;
  for (const std::string& name : names) {
    evidence.add(origin_of(facts, name));
    remedy = remedy + replace_value(facts, name, activation::without_compiler(facts.environment, name));
  }
  report(warning, mistake,
         fmt::format("{} {} a compiler that is not on this machine", join(names, " and "),
                     names.size() == 1 ? "names" : "name"),
         evidence, remedy)
      .subjects = names;
}

void check_include_path(const Facts& facts, Reporter& report) {
  const std::string name = "CPLUS_INCLUDE_PATH";
  for (const std::string& entry : facts.entries_of(name)) {
    if (!is_one_of(entry, {"/usr/include", "/usr/include/"})) continue;
    report(warning, mistake,
           name + " puts /usr/include ahead of C++'s own headers, so <cmath> and every CUDA source will fail",
           origin_of(facts, name), replace_entries(facts, name, {{entry, ""}}))
        .subjects = {name};
  }
}

/// With the option before it, where the refused word is that option's value.
std::string without_flag(const std::string& flags, const std::string& refused) {
  Strings kept;
  for (const std::string& word : words(flags)) {
    if (!contains(word, refused)) {
      kept.push_back(word);
    } else if (!word.starts_with('-') && !kept.empty()) {
      kept.pop_back();
    }
  }
  return join(kept, " ");
}

void check_nvcc_flags(const Facts& facts, Reporter& report) {
  const std::string& refused = facts.refused_flag;
  // An architecture that is new, or that a target GPU has, is wanted, and takes another toolkit.
  if (const std::optional<Gpu> gpu = compat::gpu_numbered(refused);
      gpu && (!compat::has_dropped(facts.toolkit->release, gpu->capability) ||
              std::ranges::count(facts.gpus, gpu->capability, &Gpu::capability) > 0))
    return;
  for (const std::string name : nvcc_flag_variables) {
    const std::string& flags = facts.environment.get(name);
    if (refused.empty() || !contains(flags, refused)) continue;
    report(warning, mistake,
           fmt::format("{} has {}, which the nvcc of CUDA {} refuses", name, refused, facts.toolkit->release),
           origin_of(facts, name), replace_value(facts, name, without_flag(flags, refused)),
           {"toolkit-incomplete"})
        .subjects = {name};
  }
}

/// The list as its reader spells it: `8.6+PTX` for torch, and `86-real` for CMake. A list with words, such as
/// `Ampere` or `all`, is left as it is.
std::string respelt(const std::string& list, bool is_torchs) {
  Strings items;
  for (const std::string& item : words(replace_all(replace_all(list, ",", " "), ";", " "))) {
    const std::string word = lower(trim(item, "\"'"));
    const std::optional<Gpu> gpu = compat::gpu_numbered(word);
    if (!gpu) return list;
    items.push_back(is_torchs ? compat::capability_text(gpu->capability) : std::to_string(gpu->capability));
    if (gpu->variant != 0) items.back() += gpu->variant;
    if (is_torchs && word.ends_with("+ptx")) items.back() += "+PTX";
    if (!is_torchs && contains(word, "-")) items.back() += word.substr(word.find('-'));
  }
  return join(items, ";");
}

void check_architecture_lists(const Facts& facts, Reporter& report) {
  for (const std::string name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    const bool is_torchs = name != "CUDAARCHS";
    const std::string& list = facts.environment.get(name);
    const std::string meant = respelt(list, is_torchs);
    // torch also splits at each space, and CMake passes over an empty item.
    const Strings read = split(is_torchs ? replace_all(list, " ", ";") : std::string(trim(list, ";")), ';');
    if (meant == list || join(read, ";") == meant) continue;
    report(warning, mistake,
           fmt::format("{} is not written as {} reads it, which is {}", name, is_torchs ? "torch" : "CMake",
                       meant),
           origin_of(facts, name), replace_value(facts, name, meant))
        .subjects = {name};
  }
}

}  // namespace

const Topic build_variable_rules{
    .always = {check_missing_compilers},
    .with_nvcc = {check_tmpdir, check_include_path, check_nvcc_flags, check_architecture_lists}};

}  // namespace cudaenv::doctor
