#include "build/nvcc_targets.hpp"

#include <set>

#include "compat/limits.hpp"

namespace cudaenv::build {
namespace {

/// One thing that nvcc emits: `arch=compute_80,code=sm_86`.
struct Emission {
  Architecture code;
  std::string kind;  ///< `sm`, `compute` or `lto`.
  Architecture features;

  std::string name() const { return fmt::format("{}_{}", kind, code); }
  std::string flag() const { return fmt::format("-gencode=arch=compute_{},code={}", features, name()); }
  auto operator<=>(const Emission&) const = default;
};
using Emissions = std::set<Emission>;

struct ArchitectureFlags {
  Strings others;  ///< The arguments without them.
  Emissions outputs;
  std::string shorthand;  ///< `all`, `all-major` or `native`.
  bool is_understood = true;

  bool has(std::string_view kind) const { return std::ranges::count(outputs, kind, &Emission::kind) != 0; }

  void add(std::string_view features, std::string_view codes) {
    const auto source = compat::architecture_named(trim(features, "\"'\\"));
    for (const std::string& piece : split(codes, ',')) {
      const std::string_view name = trim(piece, "[]\"'\\ ");
      // What a project gets when it asks for the GPU's number on a machine with none.
      if (is_one_of(name, {"sm_", "compute_"})) continue;
      const auto code = compat::architecture_named(name);
      is_understood = is_understood && source && code;
      if (source && code) outputs.insert({*code, std::string(before(name, "_")), *source});
    }
  }
};

ArchitectureFlags architecture_flags_in(const Strings& arguments) {
  ArchitectureFlags flags;
  std::string architecture;
  std::string codes;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view option = before(arguments[i], "=");
    const bool is_gencode = is_one_of(option, {"-gencode", "--generate-code"});
    const bool is_arch = is_one_of(option, {"-arch", "--gpu-architecture"});
    if (!is_gencode && !is_arch && !is_one_of(option, {"-code", "--gpu-code"})) {
      flags.others.push_back(arguments[i]);
      // The next word is another tool's, even if it looks like one of these.
      const bool passes_on = option.starts_with("-X") || option.ends_with("-options");
      if (passes_on && option == arguments[i] && i + 1 < arguments.size())
        flags.others.push_back(arguments[++i]);
      continue;
    }
    std::string value(after(arguments[i], "="));
    if (option == arguments[i] && i + 1 < arguments.size()) value = arguments[++i];
    if (is_gencode) {
      flags.add(before(after(value, "arch="), ","), before(after(value, "code="), ",arch="));
    } else if (is_arch) {
      architecture = value;
    } else {
      codes += (codes.empty() ? "" : ",") + value;
    }
  }
  if (is_one_of(architecture, {"all", "all-major", "native"})) {
    flags.shorthand = architecture;
  } else if (!architecture.empty()) {
    flags.add(architecture,
              codes.empty() ? fmt::format("{},compute_{}", architecture, after(architecture, "_")) : codes);
  }
  return flags;
}

bool has_any(const Strings& arguments, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(arguments, [&](const std::string& word) { return is_one_of(word, options); });
}

bool is_for_special_alone(const Emissions& outputs) {
  const bool has_cubin = std::ranges::count(outputs, "sm", &Emission::kind) != 0;
  return !outputs.empty() && std::ranges::all_of(outputs, [&](const Emission& one) {
    return one.code.is_special() || (has_cubin && one.kind != "sm");
  });
}

Emissions outputs_for(const ArchitectureFlags& listed, const CompilePlan& plan, const Retreat& retreat) {
  std::vector<Architecture> targets = plan.targets;
  const int floor = listed.outputs.empty() ? 0 : listed.outputs.begin()->code.capability;
  if (plan.targets_are_guessed || retreat.to_own_floor) {
    std::erase_if(targets, [&](const Architecture& target) { return target.capability < floor; });
    // An sm_70 would have served sm_75 too.
    if (floor != 0 && targets != plan.targets &&
        (targets.empty() || targets[0].capability / 10 != floor / 10))
      targets.insert(targets.begin(), {floor});
  }
  Emissions wanted;
  for (const Architecture& gpu : targets) {
    Emissions special;
    bool has_general = false;
    for (const Emission& one : listed.outputs) {
      if (one.kind != "sm" || !compat::cubin_runs(one.code, gpu.capability, plan.release)) continue;
      has_general = has_general || one.code == Architecture{gpu.capability};
      if (one.code.is_special() && compat::compiles_for(plan.release, one.code)) special.insert(one);
    }
    wanted.insert(special.begin(), special.end());
    const std::optional<Architecture> code = nearest_architecture(gpu, plan.release);
    if (!code || (!special.empty() && !has_general)) continue;
    const bool retreats = retreat.newest_features != 0 && retreat.newest_features < code->capability;
    const Architecture features = retreats ? Architecture{retreat.newest_features} : *code;
    const bool needs_ptx = !compat::cubin_runs(*code, gpu.capability, plan.release);
    const bool keeps_ptx = &gpu == &targets.back() && !code->is_special() &&
                           (listed.has("compute") || listed.outputs.empty() || plan.targets_are_guessed);
    if (listed.has("lto")) wanted.insert({*code, "lto", features});
    if (listed.has("sm") || !listed.has("lto")) wanted.insert({*code, "sm", features});
    if (needs_ptx || keeps_ptx) wanted.insert({features, "compute", features});
  }
  return wanted;
}

std::string names_of_outputs(const Emissions& outputs) {
  Strings names;
  for (const Emission& one : outputs) {
    if (one.kind != "compute") add_once(names, one.name());
  }
  for (const Emission& one : names.empty() ? outputs : Emissions()) add_once(names, one.name());
  return join(names, " ");
}

}  // namespace

std::optional<Architecture> nearest_architecture(const Architecture& gpu, const Version& release) {
  if (compat::compiles_for(release, gpu)) return gpu;
  std::optional<Architecture> nearest;
  const auto merit = [&](int capability) {
    return std::pair(compat::machine_code_runs(capability, gpu.capability, release), capability);
  };
  for (const int capability : compat::capabilities_of(release)) {
    const bool serves = capability <= gpu.capability || merit(capability).first;
    if (serves && (!nearest || merit(capability) > merit(nearest->capability))) nearest = {capability};
  }
  return nearest;
}

Call retarget(const Strings& arguments, const CompilePlan& plan, const Retreat& retreat) {
  const ArchitectureFlags listed = architecture_flags_in(arguments);
  if (plan.targets.empty() || !listed.is_understood || is_for_special_alone(listed.outputs))
    return {arguments};
  const Emissions wanted = outputs_for(listed, plan, retreat);
  if (wanted.empty() || wanted == listed.outputs) return {arguments};

  Call call{listed.others};
  Emissions shown = wanted;
  const bool makes_ptx = has_any(arguments, {"-ptx", "--ptx", "-optix-ir", "--optix-ir"});
  const bool makes_cubin = has_any(arguments, {"-cubin", "--cubin"});
  const bool preprocesses = has_any(arguments, {"-E", "--preprocess", "-M", "-MM"});
  // These take one architecture, and `-dlto` refuses `-gencode` unless that asks for `lto`.
  if (makes_ptx || makes_cubin || preprocesses ||
      (has_any(arguments, {"-dlto", "--dlink-time-opt"}) && !listed.has("sm") && !listed.has("lto"))) {
    const Emission& lowest = *wanted.begin();
    const bool is_fine =
        listed.shorthand.empty() && std::ranges::all_of(listed.outputs, [&](const Emission& one) {
          return compat::compiles_for(plan.release, one.code) && (!makes_ptx || one.code <= lowest.code);
        });
    // Whoever asks for a bare cubin loads it by hand, and knows for which GPU.
    if (is_fine && (!listed.outputs.empty() || preprocesses)) return {arguments};
    shown = {{lowest.code, makes_ptx ? "compute" : "sm", lowest.code}};
    call.arguments.push_back("-arch=" + shown.begin()->name());
  } else if (has_any(arguments, {"-dlto", "--dlink-time-opt"}) && !listed.has("lto")) {
    if (plan.targets.size() > 1) return {arguments};
    call.arguments.push_back(fmt::format("-arch=sm_{}", wanted.begin()->code));
  } else {
    for (const Emission& one : wanted) call.arguments.push_back(one.flag());
  }
  const std::string from = listed.outputs.empty() ? listed.shorthand : names_of_outputs(listed.outputs);
  if (from != names_of_outputs(shown)) {
    call.changes.push_back(fmt::format("compiled for {} in place of {}", names_of_outputs(shown),
                                       from.empty() ? "nvcc's default" : from));
  }
  return call;
}

}  // namespace cudaenv::build
