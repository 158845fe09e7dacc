// Whether the toolkit that builds get is whole, of one release, and laid out as they expect.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

/// Of that release; or of its major, where only the framework's own matters.
Remedy get_full_toolkit(const Facts& facts, const Version& release) {
  const Import* leader = facts.gpu_framework();
  const bool follows_framework = leader != nullptr && leader->framework.builds_extensions;
  const auto suits = [&](const Install& other) { return follows_framework || other.release == release; };
  const bool is_of_its_major = follows_framework && leader->framework.cuda[0] == release[0];
  return get_toolkit(facts,
                     {suits, follows_framework && !is_of_its_major ? leader->framework.cuda : release});
}

void check_compiler_is_there(const Facts& facts, Reporter& report) {
  const std::optional<Install>& active = facts.active_toolkit;
  if (!facts.toolkit) {
    if (facts.sign_of_compiling.empty() || facts.gpu_framework() == nullptr) return;
    report(warning, "cuda-home-wrong",
           "CUDA extensions are built here, but neither CUDA_HOME nor PATH leads to a toolkit",
           facts.sign_of_compiling, get_full_toolkit(facts, facts.gpu_framework()->framework.cuda));
  } else if (!facts.can_compile()) {
    // conda's CuPy sets CUDA_PATH to a prefix with no compiler, and means no harm.
    const bool is_named = facts.home_toolkit && facts.home_variable == "CUDA_HOME" && !facts.switched;
    report(is_named ? warning : once_compiled(facts, error), "toolkit-incomplete",
           fmt::format("{} has libraries but no compiler, so builds will fail or skip CUDA",
                       describe(*facts.toolkit)),
           "no nvcc in " + (facts.toolkit->root / "bin").string(),
           get_full_toolkit(facts, facts.toolkit->release));
  } else if (active && !active->has("nvcc") && !facts.switched && facts.toolkit->release != active->release) {
    report(once_compiled(facts, error), "toolkit-incomplete",
           fmt::format(
               "The conda environment's CUDA {} has no compiler, so a build will use {} beside its libraries",
               active->release, describe(*facts.toolkit)),
           "no nvcc in " + (active->root / "bin").string(), get_full_toolkit(facts, active->release),
           {"toolkit-framework-mismatch"});
  }
}

void check_parts_are_there(const Facts& facts, Reporter& report) {
  const Install& toolkit = *facts.toolkit;
  const BuildFiles& files = facts.build_files;
  const ComponentReport* nvcc = facts.report.find("nvcc");
  if (!files.missing_core.empty()) {
    report(error, "toolkit-incomplete",
           fmt::format("{} lacks {}, so its nvcc can compile nothing", describe(toolkit),
                       join(files.missing_core, ", ")),
           toolkit.root, get_full_toolkit(facts, toolkit.release));
  } else if (nvcc != nullptr && nvcc->status == probe::Status::broken) {
    report(error, "toolkit-incomplete", nvcc->detail, nvcc->offender, switch_to(facts, toolkit));
  }
  if (!files.missing_math_headers.empty() && facts.gpu_framework("torch") != nullptr) {
    report(once_compiled(facts, warning), "toolkit-incomplete",
           fmt::format("{} lacks {}, which torch's headers include", describe(toolkit),
                       join(files.missing_math_headers, ", ")),
           facts.toolkit_home / "include", get_full_toolkit(facts, toolkit.release))
        .subjects = files.missing_math_headers;
  }
  const ComponentReport* cudnn = facts.report.find("cudnn");
  if (cudnn != nullptr && !cudnn->path.empty() && !cudnn->is_pythons && !files.has_cudnn_header) {
    report(note, "toolkit-incomplete", "cuDNN's library is here, but builds will not find cudnn.h",
           cudnn->path, install_addon(facts, "cudnn"))
        .subjects = {"cudnn.h"};
  }
}

void check_layout(const Facts& facts, Reporter& report) {
  if (facts.build_files.has_usual_layout) return;
  const fs::path& home = facts.toolkit_home;
  const fs::path headers = facts.build_files.runtime_header.path.parent_path();
  const Severity severity = facts.home_toolkit ? warning : once_compiled(facts, warning);
  const auto names_headers = [&](const std::string& name) {
    return contains(facts.environment.get(name), headers.string());
  };
  if (facts.toolkit->layout == toolkit::Layout::wheels) {
    report(severity, "unversioned-so-missing",
           "The wheels have no libcudart.so and no lib64, so linking with -lcudart fails", home / "lib",
           switch_to(facts, *facts.toolkit));
  } else if (std::ranges::none_of(words("CPATH CPLUS_INCLUDE_PATH CXXFLAGS"), names_headers)) {
    report(severity, "conda-layout",
           fmt::format("Builds look in {}, but conda keeps CUDA's headers in {}", home / "include", headers),
           facts.home_toolkit ? origin_of(facts, facts.home_variable) : Strings{(home / "bin/nvcc").string()},
           switch_to(facts, *facts.toolkit));
  }
}

void check_one_release(const Facts& facts, Reporter& report) {
  const Install& toolkit = *facts.toolkit;
  const Version& header = facts.build_files.runtime_header.version;
  const Version release = header.empty() ? toolkit.release : header.release();
  Strings odd;
  if (!toolkit.release.agrees_with(release)) odd.push_back("cudart " + toolkit.release.string());
  if (!toolkit.version_of("nvcc").agrees_with(release))
    odd.push_back("nvcc " + toolkit.version_of("nvcc").string());
  Strings pins{"install"};
  for (const Distribution& wheel : facts.distributions) {
    if (!is_one_of(wheel.name, {"nvidia-cuda-nvcc", "nvidia-cuda-crt", "nvidia-nvvm"}) ||
        wheel.folder.parent_path() != toolkit.root)
      continue;
    pins.push_back(fmt::format("{}=={}.*", wheel.name, release));
    if (Version::leading(wheel.version).release() != release) odd.push_back(wheel.name + ' ' + wheel.version);
  }
  if (odd.empty()) return;
  const auto is_other = [&](const Install& other) {
    return other.has("nvcc") && !other.same_place(toolkit) && other.release[0] == release[0];
  };
  report(error, "mixed-toolkit-components",
         fmt::format("{} mixes releases: the headers of CUDA {} with {}", toolkit.root, release,
                     join(odd, ", ")),
         toolkit.root, pins.size() > 1 ? pip(facts, pins) : get_toolkit(facts, {is_other, release}));
}

}  // namespace

const Topic contents_rules{.always = {check_compiler_is_there},
                           .with_nvcc = {check_parts_are_there, check_layout, check_one_release}};

}  // namespace cudaenv::doctor
