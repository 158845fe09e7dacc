#include "doctor/rules/refutations.hpp"

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

bool framework_knows_gpus(const Facts& facts) {
  const Import* leader = facts.gpu_framework();
  return leader != nullptr && !facts.gpus.empty() && !leader->gpu_code.empty() &&
         gpu_beyond_cuda(leader->framework.cuda, facts.gpus) == nullptr;
}

struct Refutation {
  std::string_view code;
  bool holds;
  std::string_view reason;
};

}  // namespace

std::string refutation_of(const std::string& code, const Facts& facts) {
  const DriverFacts& driver = facts.driver;
  const Import* leader = facts.gpu_framework();
  const Distribution* installed = leader != nullptr ? facts.distribution_of(leader->framework) : nullptr;
  const bool driver_works = driver.status == 0 && !driver.gpus.empty();
  const bool has_search_path =
      !facts.environment.get("LD_LIBRARY_PATH").empty() || !facts.environment.get("LD_PRELOAD").empty();
  const bool is_condas =
      facts.toolkit ? facts.toolkit->layout == toolkit::Layout::conda : facts.environment.has("CONDA_PREFIX");
  const std::initializer_list<Refutation> refutations{
      {"wsl-libcuda", driver.wsl_folder.empty() && !driver.kernel_version.empty(), "this is not WSL"},
      {"wrong-libcuda", driver_works, "the loader finds the driver's own libcuda"},
      {"driver-not-usable", driver_works, "the driver works, and shows a GPU"},
      {"driver-too-old", driver_works && driver.supported >= compat::known_releases().back(),
       "the driver runs every CUDA that cudaenv knows"},
      {"cuda-symlink", facts.toolkit && facts.link.type == link::LinkState::Type::absent,
       "there is no /usr/local/cuda"},
      {"cuda-home-wrong", facts.home_toolkit && facts.can_compile(),
       "CUDA_HOME leads to a toolkit with nvcc"},
      {"conda-layout", !is_condas || facts.switched,
       "builds do not take a conda environment for the toolkit"},
      {"wheel-file-collision", !facts.imports.empty(), "no two of this Python's wheels collide"},
      {"wheels-not-installed", installed != nullptr, "the framework has the wheels that it declares"},
      {"ld-path-shadows-wheel", !has_search_path, "LD_LIBRARY_PATH and LD_PRELOAD are not set"},
      {"ld-path-shadows-wheel", leader != nullptr, "no variable replaces a library of the framework's"},
      {"wheel-missing-sm", framework_knows_gpus(facts), "the framework has code for this GPU"},
      {"framework-without-gpu",
       leader != nullptr && std::ranges::none_of(facts.imports, &Version::empty,
                                                 [](const Import& one) { return one.framework.cuda; }),
       "this Python's framework is a build for CUDA"}};
  for (const Refutation& one : refutations) {
    if (one.code == code && one.holds) return std::string(one.reason);
  }
  return {};
}

}  // namespace cudaenv::doctor
