// The GPU's compute capability against nvcc, cuDNN, the frameworks' builds and their run-time compilers.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {
namespace {

bool knows(const Version& release, const compat::Gpu& gpu) {
  return includes(compat::capabilities_of(release), gpu.capability);
}

/// A toolkit for all the GPUs where there is such a release, else for the one at fault.
std::string toolkit_for(const Facts& facts, const Version& from, compat::Gpus gpus,
                        const compat::Gpu& at_fault) {
  if (compat::nearest_release_for(from, gpus).empty()) gpus = {at_fault};
  const auto suits = [&](const toolkit::Install& other) {
    return other.has("nvcc") &&
           std::ranges::all_of(gpus, [&](const compat::Gpu& gpu) { return knows(other.release, gpu); }) &&
           facts.driver.fit(other.release) != compat::DriverFit::too_old;
  };
  return switch_or_install(facts, suits, compat::nearest_release_for(from, gpus));
}

/// From `8.6 9.0+PTX` or `86;90-real`.
compat::Gpus gpus_in(const std::string& list) {
  compat::Gpus found;
  for (const std::string& word : words(replace_all(replace_all(list, ";", " "), ",", " "))) {
    const Version version = Version::leading(word);
    if (!version.empty() && version[0] < 1000 && version[1] < 10)
      found.push_back({.capability = version.size() > 1 ? version[0] * 10 + version[1] : version[0]});
  }
  return found;
}

void check_nvcc(const Facts& facts, Findings& findings) {
  const Version& release = facts.toolkit->release;
  Strings known;
  std::ranges::transform(compat::capabilities_of(release), std::back_inserter(known),
                         compat::capability_text);
  const std::string range = fmt::format(
      "CUDA {}{}", release, known.empty() ? " has dropped it" : " compiles for " + join(known, " "));
  bool is_listed = false;
  for (const std::string name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    is_listed = is_listed || !facts.environment.get(name).empty();
    const compat::Gpus listed = gpus_in(facts.environment.get(name));
    if (const compat::Gpu* gpu = compat::gpu_beyond_cuda(release, listed)) {
      return findings.push_back(
          {"build-arch-unsupported", Severity::error,
           fmt::format("{} asks for {}, but {}", name, compat::capability_text(gpu->capability), range),
           origin_of(facts, name), toolkit_for(facts, release, listed, *gpu)});
    }
  }
  if (const compat::Gpu* gpu = compat::gpu_beyond_cuda(release, facts.gpus)) {
    const bool matters = facts.gpu_framework() == nullptr && !is_listed;
    return findings.push_back({"build-arch-unsupported",
                               matters ? Severity::error : once_compiled(facts, Severity::warning),
                               fmt::format("nvcc cannot compile for {}: {}", gpu->describe(), range),
                               {(facts.toolkit_home / "bin/nvcc").string()},
                               toolkit_for(facts, release, facts.gpus, *gpu)});
  }
  if (facts.driver.gpus.empty() && !is_listed && !facts.sign_of_compiling.empty() &&
      facts.gpu_framework("torch") != nullptr) {
    Strings targets;
    for (const compat::Gpu& gpu : facts.gpus) add_once(targets, compat::capability_text(gpu.capability));
    if (targets.empty())
      targets = {compat::cannot_compile_for(release, 80) && !known.empty() ? known.back() + "+PTX"
                                                                           : "8.0+PTX"};
    findings.push_back(
        {"build-arch-unsupported",
         Severity::note,
         "With no GPU in sight, torch must be told which architectures to compile extensions for",
         {"TORCH_CUDA_ARCH_LIST is not set"},
         set_variable(facts, "TORCH_CUDA_ARCH_LIST", join(targets, ";"))});
  }
}

void check_builds(const Facts& facts, const Import& one, Findings& findings) {
  for (const compat::Gpu& gpu : facts.gpus) {
    if (one.architectures.empty() || one.architectures.run_on(gpu.capability, one.framework.cuda)) continue;
    const python::Framework& framework = one.framework;
    const Version release = compat::nearest_release_for(framework.cuda, {gpu});
    const bool has_other_build = framework.name == "torch" && !release.empty();
    // A release may know an old GPU that its wheels have dropped, so go one further back.
    const Version wanted = release == framework.cuda ? Version{release[0], release[1] - 1} : release;
    return findings.push_back(
        {"wheel-missing-sm",
         Severity::error,
         fmt::format("{} has no code for {}. The toolkit plays no part; it takes another build",
                     framework.describe(), gpu.describe()),
         {fmt::format("{} holds {}", framework.folder, one.architectures.describe())},
         has_other_build ? install_build(facts, framework, wanted) : ""});
  }
}

/// Triton's `get_ptxas` compares the architecture with one number, which differs among its releases.
int second_ptxas_from(const fs::path& site) {
  const std::string source = read_or_empty(site / "triton/backends/nvidia/compiler.py");
  const std::string_view body = before(after(source, "def get_ptxas("), "\n\n\n");
  for (const char* comparison : {"arch >= ", "arch < "}) {
    if (contains(body, comparison)) return Version::leading(after(body, comparison))[0];
  }
  return 100;
}

/// The cuDNN that native programs load.
void check_cudnn(const Facts& facts, Findings& findings) {
  const probe::ComponentReport* cudnn = facts.report.find("cudnn");
  const compat::Gpu* gpu =
      cudnn == nullptr || cudnn->is_pythons ? nullptr : compat::gpu_beyond_cudnn(cudnn->version, facts.gpus);
  if (gpu == nullptr) return;
  const Version from = facts.toolkit ? facts.toolkit->release : compat::known_releases().back();
  const Version release = compat::nearest_release_for(from, {*gpu});
  const toolkit::Install* kept = facts.installs.best([&](const toolkit::Install& other) {
    return release == from && facts.toolkit && other.same_place(*facts.toolkit);
  });
  const Strings request{kept != nullptr ? kept->name : release.string(),
                        fmt::format("cudnn={}", compat::last_cudnn_for(*gpu))};
  const Import* leader = facts.gpu_framework();
  const bool has_own = leader != nullptr && leader->wheels.versions.contains("cudnn");
  findings.push_back(
      {"cudnn-wrong-or-split",
       has_own ? Severity::warning : Severity::error,
       compat::cudnn_misfit(cudnn->version, {*gpu}),
       {cudnn->path.string()},
       fmt::format("cudaenv install {} && {}", dialect::command_line(request), switch_to(facts, request))});
}

/// The cuDNN that a framework's wheels bring. One that was built against it cannot take an older one.
void check_cudnn_wheel(const Facts& facts, const Import& one, Findings& findings) {
  const auto version = one.wheels.versions.find("cudnn");
  const compat::Gpu* gpu =
      version == one.wheels.versions.end() ? nullptr : compat::gpu_beyond_cudnn(version->second, facts.gpus);
  const python::Framework& framework = one.framework;
  if (gpu == nullptr ||
      (!one.architectures.empty() && !one.architectures.run_on(gpu->capability, framework.cuda)))
    return;
  const Version last = compat::last_cudnn_for(*gpu);
  const bool takes_older = framework.cudnn.release() <= last && framework.cudnn[0] <= last[0] &&
                           !compat::has_dropped({framework.cuda[0], 0}, gpu->capability);
  findings.push_back(
      {takes_older ? "cudnn-wrong-or-split" : "wheel-missing-sm",
       Severity::error,
       fmt::format("{} comes with cuDNN {}, which has no code for {}", framework.describe(),
                   version->second.head(3), gpu->describe()),
       {one.wheels.contents.find("lib/" + one.wheels.contents.soname("libcudnn")).string()},
       takes_older ? pip(facts, {"install", fmt::format("nvidia-cudnn-cu{}=={}.*", framework.cuda[0], last)})
                   : ""});
}

void check_triton(const Facts& facts, const fs::path& site, Findings& findings) {
  for (const compat::Gpu& gpu : facts.gpus) {
    const fs::path folder = site / "triton/backends/nvidia/bin";
    const bool is_split = gpu.capability >= second_ptxas_from(site) && is_file(folder / "ptxas-blackwell");
    const std::string variable = is_split ? "TRITON_PTXAS_BLACKWELL_PATH" : "TRITON_PTXAS_PATH";
    const fs::path ptxas = facts.environment.find(variable).value_or(
        (folder / (is_split ? "ptxas-blackwell" : "ptxas")).string());
    const Version release = is_folder(folder) ? toolkit::nvcc_file_version(ptxas).release() : Version();
    if (release.empty() || !compat::cannot_compile_for(release, gpu.capability)) continue;
    const toolkit::Install* newer = facts.installs.best(
        [&](const toolkit::Install& other) { return other.has("nvcc") && knows(other.release, gpu); });
    return findings.push_back(
        {"jit-tool-missing-or-old",
         Severity::warning,
         fmt::format(
             "Triton runs its own ptxas, of CUDA {}, which does not know {}, so torch.compile will fail",
             release, gpu.describe()),
         {ptxas.string()},
         newer != nullptr
             ? set_variable(facts, variable, toolkit::contents_of(*newer).find("bin/ptxas").string())
             : fmt::format("cudaenv install {}", compat::nearest_release_for(release, {gpu}))});
  }
}

void check_libdevice(const Facts& facts, const python::Framework& framework, Findings& findings) {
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
  Finding finding{
      "jit-tool-missing-or-old", facts.driver.present() ? Severity::warning : Severity::note,
      fmt::format("XLA, the compiler inside {}, will not find nvvm/libdevice. It ignores CUDA_HOME",
                  framework.name)};
  for (const fs::path& root : roots) finding.evidence.push_back(fmt::format("not under {}", root));
  const toolkit::Install* owner = facts.installs.best([&](const toolkit::Install& other) {
    return other.release[0] == framework.cuda[0] && has_libdevice(other.root);
  });
  Strings kept = words(flags);
  std::erase_if(kept, [&](const std::string& word) { return word.starts_with(flag); });
  if (owner != nullptr) kept.push_back(fmt::format("{}{}", flag, owner->root));
  finding.fix = owner != nullptr
                    ? set_variable(facts, "XLA_FLAGS", join(kept, " "))
                    : pip(facts, {"install", framework.cuda[0] > 12
                                                 ? "nvidia-cuda-nvcc"
                                                 : fmt::format("nvidia-cuda-nvcc-cu{}", framework.cuda[0])});
  findings.push_back(std::move(finding));
}

}  // namespace

void check_architectures(const Facts& facts, Findings& findings) {
  if (facts.can_compile()) check_nvcc(facts, findings);
  check_cudnn(facts, findings);
  for (const Import& one : facts.imports) {
    const python::Framework& framework = one.framework;
    if (framework.cuda.empty()) continue;
    check_builds(facts, one, findings);
    check_cudnn_wheel(facts, one, findings);
    if (framework.name == "torch") check_triton(facts, framework.folder.parent_path(), findings);
    if (is_one_of(framework.name, {"tensorflow", "jax"})) check_libdevice(facts, framework, findings);
  }
}

}  // namespace cudaenv::doctor
