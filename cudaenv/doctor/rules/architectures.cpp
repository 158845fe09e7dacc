// The GPU's compute capability against nvcc, the frameworks' builds and their run-time compilers.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv {
namespace {

bool is_beyond(const Version& release, int capability) {
  const ToolkitLimits limits = limits_of(release);
  return limits.max_capability != 0 &&
         (capability < limits.min_capability || capability > limits.max_capability);
}

bool knows(const Version& release, int capability) {
  return limits_of(release).max_capability != 0 && !is_beyond(release, capability);
}

/// The release nearest to `from` that compiles for a capability; empty when the table has none.
Version nearest_release(const Version& from, int capability) {
  Version found;
  for (const Version& release : known_releases()) {
    if (knows(release, capability) && (found.empty() || release <= from)) found = release;
  }
  return found;
}

std::string toolkit_for(const Facts& facts, const Version& from, int capability) {
  const auto suits = [&](const Install& other) {
    return other.has("nvcc") && knows(other.release, capability) &&
           facts.driver.fit(other.release) != DriverFit::too_old;
  };
  return switch_or_install(facts, suits, nearest_release(from, capability));
}

std::string describe(const Gpu& gpu) {
  return cat(gpu.name, " (compute capability ", capability_text(gpu.capability), ')');
}

/// From `8.6 9.0+PTX` or `86;90-real`.
std::vector<int> capabilities_in(const std::string& list) {
  std::vector<int> found;
  for (const std::string& word : words(replace_all(replace_all(list, ";", " "), ",", " "))) {
    const Version version = Version::leading(word);
    if (!version.empty() && version[0] < 1000 && version[1] < 10)
      found.push_back(version.size() > 1 ? version[0] * 10 + version[1] : version[0]);
  }
  return found;
}

void check_nvcc(const Facts& facts, Findings& findings) {
  const Version& release = facts.toolkit->release;
  const ToolkitLimits limits = limits_of(release);
  const std::string range = cat("CUDA ", release, " compiles for ", capability_text(limits.min_capability),
                                " to ", capability_text(limits.max_capability));
  bool is_listed = false;
  for (const std::string name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    is_listed = is_listed || !facts.environment.get(name).empty();
    for (const int capability : capabilities_in(facts.environment.get(name))) {
      if (!is_beyond(release, capability)) continue;
      return findings.push_back({"build-arch-unsupported", Severity::error,
                                 cat(name, " asks for ", capability_text(capability), ", but ", range),
                                 origin_of(facts, name), toolkit_for(facts, release, capability)});
    }
  }
  for (const Gpu& gpu : facts.driver.gpus) {
    if (!is_beyond(release, gpu.capability)) continue;
    const bool matters = facts.gpu_framework() == nullptr && !is_listed;
    return findings.push_back({"build-arch-unsupported",
                               matters ? Severity::error : once_compiled(facts, Severity::warning),
                               cat("nvcc cannot compile for ", describe(gpu), ": ", range),
                               {(facts.toolkit_home / "bin/nvcc").string()},
                               toolkit_for(facts, release, gpu.capability)});
  }
  if (facts.driver.gpus.empty() && !is_listed && !facts.sign_of_compiling.empty() &&
      facts.gpu_framework("torch") != nullptr) {
    findings.push_back(
        {"build-arch-unsupported",
         Severity::note,
         "With no GPU in sight, torch must be told which architectures to compile extensions for",
         {"TORCH_CUDA_ARCH_LIST is not set"},
         set_variable(facts, "TORCH_CUDA_ARCH_LIST",
                      capability_text(std::min(80, limits.max_capability)) + "+PTX")});
  }
}

void check_builds(const Facts& facts, const Import& one, Findings& findings) {
  for (const Gpu& gpu : facts.driver.gpus) {
    if (one.architectures.empty() || one.architectures.run_on(gpu.capability)) continue;
    const Framework& framework = one.framework;
    const Version release = nearest_release(framework.cuda, gpu.capability);
    const bool has_other_build = framework.name == "torch" && !release.empty();
    // A release may know an old GPU that its wheels have dropped, so go one further back.
    const Version wanted = release == framework.cuda ? Version{release[0], release[1] - 1} : release;
    return findings.push_back({"wheel-missing-sm",
                               Severity::error,
                               cat(framework.describe(), " has no code for ", describe(gpu),
                                   ". The toolkit plays no part; it takes another build"),
                               {cat(framework.folder, " holds ", one.architectures.describe())},
                               has_other_build ? install_build(facts, framework, wanted) : ""});
  }
}

void check_triton(const Facts& facts, const fs::path& site, Findings& findings) {
  for (const Gpu& gpu : facts.driver.gpus) {
    const fs::path folder = site / "triton/backends/nvidia/bin";
    const bool is_split = gpu.capability >= 100 && is_file(folder / "ptxas-blackwell");
    const std::string variable = is_split ? "TRITON_PTXAS_BLACKWELL_PATH" : "TRITON_PTXAS_PATH";
    const fs::path ptxas = facts.environment.find(variable).value_or(
        (folder / (is_split ? "ptxas-blackwell" : "ptxas")).string());
    const Version release = is_folder(folder) ? nvcc_file_version(ptxas).release() : Version();
    if (release.empty() || !is_beyond(release, gpu.capability)) continue;
    const Install* newer = facts.installs.best(
        [&](const Install& other) { return other.has("nvcc") && knows(other.release, gpu.capability); });
    return findings.push_back(
        {"jit-tool-missing-or-old",
         Severity::warning,
         cat("Triton runs its own ptxas, of CUDA ", release, ", which does not know ", describe(gpu),
             ", so torch.compile will fail"),
         {ptxas.string()},
         newer != nullptr ? set_variable(facts, variable, contents_of(*newer).find("bin/ptxas").string())
                          : cat("cudaenv install ", nearest_release(release, gpu.capability))});
  }
}

void check_libdevice(const Facts& facts, const Framework& framework, Findings& findings) {
  constexpr std::string_view flag = "--xla_gpu_cuda_data_dir=";
  const std::string& flags = facts.environment.get("XLA_FLAGS");
  const fs::path site = framework.folder.parent_path();
  Paths roots{std::string(before(after(flags, flag), " ")),
              "/usr/local/cuda",
              "/opt/cuda",
              site / "nvidia/cuda_nvcc",
              site / "nvidia/cu13",
              facts.python->prefix};
  if (framework.name == "jax") roots.emplace_back(facts.environment.get("CUDA_ROOT"));
  std::erase(roots, fs::path());
  const auto has_libdevice = [](const fs::path& root) {
    return !expand(root, "nvvm/libdevice/libdevice*.bc").empty();
  };
  if (std::ranges::any_of(roots, has_libdevice)) return;
  Finding finding{"jit-tool-missing-or-old", facts.driver.present() ? Severity::warning : Severity::note,
                  cat("XLA, the compiler inside ", framework.name,
                      ", will not find nvvm/libdevice. It ignores CUDA_HOME")};
  for (const fs::path& root : roots) finding.evidence.push_back(cat("not under ", root));
  const Install* owner = facts.installs.best([&](const Install& other) {
    return other.release[0] == framework.cuda[0] && has_libdevice(other.root);
  });
  Strings kept = words(flags);
  std::erase_if(kept, [&](const std::string& word) { return word.starts_with(flag); });
  if (owner != nullptr) kept.push_back(cat(flag, owner->root));
  finding.fix =
      owner != nullptr
          ? set_variable(facts, "XLA_FLAGS", join(kept, " "))
          : pip(facts, {"install", framework.cuda[0] > 12 ? "nvidia-cuda-nvcc"
                                                          : cat("nvidia-cuda-nvcc-cu", framework.cuda[0])});
  findings.push_back(std::move(finding));
}

}  // namespace

void check_architectures(const Facts& facts, Findings& findings) {
  if (facts.can_compile()) check_nvcc(facts, findings);
  for (const Import& one : facts.imports) {
    const Framework& framework = one.framework;
    if (framework.cuda.empty()) continue;
    check_builds(facts, one, findings);
    if (framework.name == "torch") check_triton(facts, framework.folder.parent_path(), findings);
    if (is_one_of(framework.name, {"tensorflow", "jax"})) check_libdevice(facts, framework, findings);
  }
}

}  // namespace cudaenv
