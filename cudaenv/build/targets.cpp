#include "build/targets.hpp"

#include "base/error.hpp"
#include "registry/settings.hpp"

namespace cudaenv::build {
namespace {

compat::Architecture architecture_of(const compat::Gpu& gpu) { return {gpu.capability, gpu.variant}; }

void take_own_list(Targets& targets, const Environment& environment) {
  for (const char* name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    const std::string& list = environment.get(name);
    if (is_one_of(trim(list), {"", "native"}) || !targets.gpus.empty()) continue;
    try {
      targets.gpus = compat::parse_gpus(list, name);
      targets.origin = Targets::Origin::variable;
      targets.with_ptx = contains(list, "+PTX");
    } catch (const Error&) {
      targets.keeps_own_lists = true;  // Such as `Ampere` or `all-major`, which its reader understands.
    }
  }
}

}  // namespace

Targets Targets::find(const std::string& option, const Environment& environment, const Places& places,
                      const machine::DriverFacts& driver) {
  Targets targets{.origin = Origin::named, .keeps_own_lists = option == "keep"};
  const std::string named = targets.keeps_own_lists ? "" : option;
  if (named.empty() && trim(environment.get("CUDAENV_GPU")).empty()) take_own_list(targets, environment);
  if (targets.gpus.empty()) targets.gpus = registry::named_gpus(named, environment, places);
  if (targets.gpus.empty()) {
    targets.gpus = distinct_gpus_of_machine(driver, environment);
    targets.origin = targets.gpus.empty() ? Origin::guess : Origin::machine;
  }
  std::ranges::stable_sort(targets.gpus, {}, architecture_of);
  std::ranges::unique_copy(std::exchange(targets.gpus, {}), std::back_inserter(targets.gpus), {},
                           architecture_of);
  return targets;
}

void Targets::settle(const Version& release, const std::vector<compat::Architecture>& accepted) {
  if (origin == Origin::variable)
    std::erase_if(gpus, [&](const compat::Gpu& gpu) { return compat::has_dropped(release, gpu.capability); });
  if (!gpus.empty()) return;
  origin = Origin::guess;
  with_ptx = true;
  // Machine code runs on the later GPUs of its generation, so 7.5 is needed only where 7.0 is gone.
  for (const int capability : {60, 70, 75, 80, 90, 100, 120}) {
    const bool is_covered = !gpus.empty() && gpus.back().capability / 10 == capability / 10;
    const bool is_taken = accepted.empty() || includes(accepted, compat::Architecture{capability});
    if (!is_covered && is_taken && compat::compiles_for(release, {capability}) &&
        (capability >= 70 || release[0] < 12))
      gpus.push_back({.capability = capability});
  }
}

std::vector<compat::Architecture> Targets::architectures() const {
  std::vector<compat::Architecture> all;
  std::ranges::transform(gpus, std::back_inserter(all), architecture_of);
  return all;
}

std::string Targets::describe() const {
  Strings names;
  for (const compat::Gpu& gpu : gpus) {
    const std::string number = dotted(architecture_of(gpu));
    names.push_back(gpu.name.empty() ? number : fmt::format("{} ({})", gpu.name, number));
  }
  return (gpus.empty() || !gpus[0].name.empty() ? "" : "compute capability ") + join(names, " and ");
}

std::string dotted(const compat::Architecture& architecture) {
  std::string text = architecture.string();
  return text.insert(std::to_string(architecture.capability).size() - 1, ".");
}

}  // namespace cudaenv::build
