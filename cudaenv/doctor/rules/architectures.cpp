// The GPU's compute capability against nvcc, cuDNN, the frameworks' builds and their run-time compilers.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

using compat::capability_text;
using compat::nearest_release_for;

bool compiles_for(const Install& toolkit, const Gpu& gpu) {
  return toolkit.has("nvcc") && includes(compat::capabilities_of(toolkit.release), gpu.capability);
}

Remedy toolkit_for(const Facts& facts, const Gpus& gpus) {
  const auto suits = [&](const Install& other) { return gpu_beyond_cuda(other.release, gpus) == nullptr; };
  return get_toolkit(facts, {suits, nearest_release_for(facts.toolkit->release, gpus)});
}

/// Where no toolkit will do, the list loses what this nvcc does not know.
Remedy mend_list(const Facts& facts, const std::string& name, const Gpus& listed) {
  Remedy remedy = toolkit_for(facts, listed);
  Strings known;
  for (const Gpu& gpu : listed) {
    if (compiles_for(*facts.toolkit, gpu))
      known.push_back(name == "CUDAARCHS" ? std::to_string(gpu.capability) : capability_text(gpu.capability));
  }
  const bool drops_target = gpu_beyond_cuda(facts.toolkit->release, facts.gpus) != nullptr;
  return remedy.empty() && !drops_target ? replace_value(facts, name, join(known, ";")) : remedy;
}

/// From `8.6 9.0+PTX` or `86;90-real`.
Gpus gpus_in(const std::string& list) {
  Gpus found;
  for (const std::string& word : words(replace_all(replace_all(list, ";", " "), ",", " "))) {
    const Version version = Version::leading(word);
    if (!version.empty() && version[0] < 1000 && version[1] < 10)
      found.push_back({.capability = version.size() > 1 ? version[0] * 10 + version[1] : version[0]});
  }
  return found;
}

void check_nvcc(const Facts& facts, Reporter& report) {
  const Version& release = facts.toolkit->release;
  Strings known;
  std::ranges::transform(compat::capabilities_of(release), std::back_inserter(known), capability_text);
  const std::string range = known.empty() ? "has dropped it" : "compiles for " + join(known, " ");
  bool is_listed = false;
  for (const std::string name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    is_listed = is_listed || !facts.environment.get(name).empty();
    const Gpus listed = gpus_in(facts.environment.get(name));
    if (const Gpu* gpu = gpu_beyond_cuda(release, listed)) {
      report(error, "build-arch-unsupported",
             fmt::format("{} asks for {}, but CUDA {} {}", name, capability_text(gpu->capability), release,
                         range),
             origin_of(facts, name), mend_list(facts, name, listed));
      return;
    }
  }
  if (const Gpu* gpu = gpu_beyond_cuda(release, facts.gpus)) {
    const bool matters = facts.gpu_framework() == nullptr && !is_listed;
    report(matters ? error : once_compiled(facts, warning), "build-arch-unsupported",
           fmt::format("nvcc cannot compile for {}: CUDA {} {}", gpu->describe(), release, range),
           facts.toolkit_home / "bin/nvcc", toolkit_for(facts, facts.gpus));
  } else if (facts.driver.gpus.empty() && !is_listed && !facts.sign_of_compiling.empty() &&
             facts.gpu_framework("torch") != nullptr) {
    Strings targets;
    for (const Gpu& target : facts.gpus) add_once(targets, capability_text(target.capability));
    const bool is_too_old = compat::cannot_compile_for(release, 80) && !known.empty();
    if (targets.empty()) targets = {(is_too_old ? known.back() : "8.0") + "+PTX"};
    report(note, "build-arch-unsupported",
           "With no GPU in sight, torch must be told which architectures to compile extensions for",
           "TORCH_CUDA_ARCH_LIST is not set", Remedy::set("TORCH_CUDA_ARCH_LIST", join(targets, ";")));
  }
}

bool lacks_code_for(const Import& one, const Gpu& gpu) {
  return !one.gpu_code.empty() && judge(one.gpu_code, gpu.capability).fit == gpucode::Fit::none;
}

void check_gpu_code(const Facts& facts, const Import& one, Reporter& report) {
  const auto gpu = std::ranges::find_if(facts.gpus, [&](const Gpu& it) { return lacks_code_for(one, it); });
  if (gpu == facts.gpus.end()) return;
  const Framework& framework = one.framework;
  const std::string holds = fmt::format("{} holds {}", framework.folder, one.gpu_code.all);
  report(error, "wheel-missing-sm",
         fmt::format("{} has no code for {}. The toolkit plays no part; it takes another build",
                     framework.describe(), gpu->describe()),
         holds, install_build(facts, framework));
}

/// The cuDNN that native programs load.
void check_native_cudnn(const Facts& facts, Reporter& report) {
  const ComponentReport* cudnn = facts.report.find("cudnn");
  if (cudnn == nullptr || cudnn->is_pythons) return;
  const Gpu* gpu = gpu_beyond_cudnn(cudnn->version, facts.gpus);
  if (gpu == nullptr) return;
  const ToolkitWish older{.release = facts.toolkit ? facts.toolkit->release : Version(),
                          .compiles = false,
                          .addons = {"cudnn=" + last_cudnn_for(*gpu).string()}};
  const Import* leader = facts.gpu_framework();
  const bool has_own = leader != nullptr && !leader->cudnn_wheel.version.empty();
  report(has_own ? warning : error, "cudnn-wrong-or-split", compat::cudnn_misfit(cudnn->version, {*gpu}),
         cudnn->path, get_toolkit(facts, older));
}

/// The cuDNN that a framework's wheels bring. One that was built against it cannot take an older one.
void check_cudnn_wheel(const Facts& facts, const Import& one, Reporter& report) {
  const auto& [path, version] = one.cudnn_wheel;
  const Gpu* gpu = version.empty() ? nullptr : gpu_beyond_cudnn(version, facts.gpus);
  if (gpu == nullptr || lacks_code_for(one, *gpu)) return;
  const Framework& framework = one.framework;
  const Version last = last_cudnn_for(*gpu);
  const bool takes_older = framework.cudnn.release() <= last && framework.cudnn[0] <= last[0] &&
                           !compat::has_dropped({framework.cuda[0], 0}, gpu->capability);
  const std::string older = fmt::format("nvidia-cudnn-cu{}=={}.*", framework.cuda[0], last);
  report(error, takes_older ? "cudnn-wrong-or-split" : "wheel-missing-sm",
         fmt::format("{} comes with cuDNN {}, which has no code for {}", framework.describe(),
                     version.head(3), gpu->describe()),
         path, takes_older ? pip(facts, {"install", older}) : install_build(facts, framework));
}

void check_triton(const Facts& facts, const Import& one, Reporter& report) {
  for (const TritonPtxas& ptxas : one.triton) {
    const auto& [path, release] = ptxas.file;
    if (release.empty() || !compat::cannot_compile_for(release, ptxas.gpu.capability)) continue;
    const KnownInstall* newer =
        best_toolkit(facts, [&](const Install& other) { return compiles_for(other, ptxas.gpu); });
    report(warning, "jit-tool-missing-or-old",
           fmt::format(
               "Triton runs its own ptxas, of CUDA {}, which does not know {}, so torch.compile will fail",
               release, ptxas.gpu.describe()),
           path, newer != nullptr ? Remedy::set(ptxas.variable, newer->ptxas.string()) : Remedy())
        .next = newer != nullptr ? "" : "cudaenv list --remote";
    return;
  }
}

void check_libdevice(const Facts& facts, const Import& one, Reporter& report) {
  if (one.without_libdevice.empty()) return;
  const int cuda = one.framework.cuda[0];
  Evidence evidence;
  for (const fs::path& root : one.without_libdevice) evidence.add("not under " + root.string());
  Remedy fix =
      pip(facts, {"install", cuda > 12 ? "nvidia-cuda-nvcc" : fmt::format("nvidia-cuda-nvcc-cu{}", cuda)});
  if (Remedy flags = point_xla_at_libdevice(facts, {cuda}); !flags.empty()) fix = flags;
  report(facts.driver.present() ? warning : note, "jit-tool-missing-or-old",
         "XLA, the compiler inside " + one.framework.name +
             ", will not find nvvm/libdevice. It ignores CUDA_HOME",
         evidence, fix);
}

}  // namespace

const Topic architecture_rules{
    .always = {check_native_cudnn},
    .with_nvcc = {check_nvcc},
    .for_each_framework = {check_gpu_code, check_cudnn_wheel, check_triton, check_libdevice}};

}  // namespace cudaenv::doctor
