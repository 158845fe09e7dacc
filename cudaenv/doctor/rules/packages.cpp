// Which Python packages are installed: wheels that overwrite one another, and builds without CUDA.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

/// A file or folder that two members of one family both installed; empty when they keep apart.
std::string shared_by(const Distribution& left, const Distribution& right) {
  if (left.folder.parent_path() != right.folder.parent_path()) return {};
  for (const Framework& framework : python::known_frameworks()) {
    if (framework.builds_share_folder && framework.pip_name() == left.family) return framework.name;
  }
  const auto shared = std::ranges::find_first_of(right.libraries, left.libraries);
  return shared == right.libraries.end() ? "" : *shared;
}

void check_collisions(const Facts& facts, Reporter& report) {
  const Import* leader = facts.gpu_framework();
  const std::string cuda = leader != nullptr ? std::to_string(leader->framework.cuda[0]) : "";
  const auto merit = [&](const std::string& name) {
    const bool fits = !cuda.empty() && (contains(name, "-cu" + cuda) || contains(name, "-cuda" + cuda));
    return std::tuple(fits, name.ends_with("-gpu"), !name.ends_with("-cpu"), name);
  };
  for (const Distribution& dropped : facts.distributions) {
    for (const Distribution& kept : facts.distributions) {
      if (kept.family != dropped.family || merit(kept.name) <= merit(dropped.name)) continue;
      const std::string shared = shared_by(dropped, kept);
      if (shared.empty()) continue;
      report(error, "wheel-file-collision",
             fmt::format("{} {} and {} {} both install {}, so the later overwrote the earlier. Removing only "
                         "one breaks the other",
                         dropped.name, dropped.version, kept.name, kept.version, shared),
             {dropped.folder, kept.folder}, keep_only(facts, kept.name + "==" + kept.version, {dropped.name}),
             words("framework-without-gpu nccl-version-clash cudnn-wrong-or-split mixed-toolkit-components"));
    }
  }
}

void check_cpu_build(const Facts& facts, const Import& one, Reporter& report) {
  const Framework& framework = one.framework;
  if (!framework.cuda.empty()) return;
  // Beside a GPU framework, a CPU one is usually there as a dependency.
  const bool wastes_gpu = facts.driver.present() && facts.gpu_framework() == nullptr;
  report(wastes_gpu ? warning : note, "framework-without-gpu",
         fmt::format("{} will never use an NVIDIA GPU", framework.describe()), framework.folder,
         install_build(facts, framework));
}

}  // namespace

const Topic package_rules{.always = {check_collisions}, .for_each_framework = {check_cpu_build}};

}  // namespace cudaenv::doctor
