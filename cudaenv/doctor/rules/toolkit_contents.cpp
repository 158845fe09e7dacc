// Whether the toolkit that builds get is whole, of one release, and laid out as they expect.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

std::string get_full_toolkit(const Facts& facts, const Version& release, bool with_math_headers) {
  const auto is_full = [&](const toolkit::Install& other) {
    return other.release == release && other.has("nvcc") && (other.math_headers || !with_math_headers);
  };
  return switch_or_install(facts, is_full, release);
}

void check_compiler_is_there(const Facts& facts, Findings& findings) {
  const std::optional<toolkit::Install>& active = facts.active_toolkit;
  if (facts.toolkit && !facts.toolkit->has("nvcc")) {
    // conda's CuPy sets CUDA_PATH to a prefix with no compiler, and means no harm.
    const bool is_named = facts.home_toolkit && facts.home_variable == "CUDA_HOME" && !facts.switched;
    findings.push_back(
        {"toolkit-incomplete",
         is_named ? Severity::warning : once_compiled(facts, Severity::error),
         describe(*facts.toolkit) + " has libraries but no compiler, so builds will fail or skip CUDA",
         {fmt::format("no nvcc in {}", facts.toolkit->root / "bin")},
         get_full_toolkit(facts, facts.toolkit->release, false)});
  } else if (active && !active->has("nvcc") && facts.toolkit && !facts.switched &&
             facts.toolkit->release != active->release) {
    findings.push_back(
        {"toolkit-incomplete",
         once_compiled(facts, Severity::error),
         fmt::format(
             "The conda environment's CUDA {} has no compiler, so a build will use {} beside its libraries",
             active->release, describe(*facts.toolkit)),
         {fmt::format("no nvcc in {}", active->root / "bin")},
         get_full_toolkit(facts, active->release, false),
         {"toolkit-framework-mismatch"}});
  } else if (!facts.toolkit && !facts.sign_of_compiling.empty() && facts.gpu_framework() != nullptr) {
    const Version& release = facts.gpu_framework()->framework.cuda;
    findings.push_back({"cuda-home-wrong",
                        Severity::warning,
                        "CUDA extensions are built here, but neither CUDA_HOME nor PATH leads to a toolkit",
                        {facts.sign_of_compiling.string()},
                        get_full_toolkit(facts, release, false)});
  }
}

void check_parts_are_there(const Facts& facts, Findings& findings) {
  const toolkit::Install& toolkit = *facts.toolkit;
  const auto lacking = [&](const Strings& places) {
    Strings names;
    for (const std::string& place : places) {
      if (facts.toolkit_files.find(place).empty()) names.push_back(name_of(place));
    }
    return join(names, ", ");
  };
  const probe::ComponentReport* nvcc = facts.report.find("nvcc");
  if (const std::string core = lacking({"include/cuda_runtime.h", "bin/ptxas"}); !core.empty()) {
    findings.push_back({"toolkit-incomplete",
                        Severity::error,
                        fmt::format("{} lacks {}, so its nvcc can compile nothing", describe(toolkit), core),
                        {toolkit.root.string()},
                        install_toolkit(toolkit.release)});
  } else if (nvcc != nullptr && nvcc->status == probe::Status::broken) {
    findings.push_back({"toolkit-incomplete",
                        Severity::error,
                        nvcc->detail,
                        {nvcc->offender.string()},
                        switch_to(facts, toolkit)});
  }
  const std::string math = lacking({"include/cublas_v2.h", "include/cusparse.h", "include/cusolverDn.h"});
  if (!math.empty() && facts.gpu_framework("torch") != nullptr) {
    findings.push_back({"toolkit-incomplete",
                        once_compiled(facts, Severity::warning),
                        fmt::format("{} lacks {}, which torch's headers include", describe(toolkit), math),
                        {(facts.toolkit_home / "include").string()},
                        get_full_toolkit(facts, toolkit.release, true)});
  }
  const probe::ComponentReport* cudnn = facts.report.find("cudnn");
  if (cudnn != nullptr && !cudnn->path.empty() && !cudnn->is_pythons &&
      !lacking({"include/cudnn.h"}).empty() && !is_file("/usr/include/cudnn.h")) {
    findings.push_back({"toolkit-incomplete",
                        Severity::note,
                        "cuDNN's library is here, but builds will not find cudnn.h",
                        {cudnn->path.string()},
                        fmt::format("cudaenv install cudnn && {}", switch_to(facts, toolkit))});
  }
}

void check_layout(const Facts& facts, Findings& findings) {
  const fs::path& home = facts.toolkit_home;
  const fs::path header = facts.toolkit_files.find("include/cuda_runtime_api.h");
  const Severity severity = facts.home_toolkit ? Severity::warning : once_compiled(facts, Severity::warning);
  const bool is_included =
      std::ranges::any_of(Strings{"CPATH", "CPLUS_INCLUDE_PATH", "CXXFLAGS"}, [&](const std::string& name) {
        return contains(facts.environment.get(name), header.parent_path().string());
      });
  if (facts.toolkit->layout == toolkit::Layout::conda && is_folder(home / "conda-meta") && !header.empty() &&
      !is_file(home / "include/cuda_runtime_api.h") && !is_included) {
    findings.push_back(
        {"conda-layout", severity,
         fmt::format("Builds look in {}, but conda keeps CUDA's headers in {}", home / "include",
                     header.parent_path()),
         facts.home_toolkit ? origin_of(facts, facts.home_variable) : Strings{(home / "bin/nvcc").string()},
         switch_to(facts, *facts.toolkit)});
  }
  if (facts.toolkit->layout == toolkit::Layout::wheels && is_file(home / "bin/nvcc.profile") &&
      first_existing(home, {"lib64/libcudart.so", "lib/libcudart.so"}).empty()) {
    findings.push_back({"unversioned-so-missing",
                        severity,
                        "The wheels have no libcudart.so and no lib64, so linking with -lcudart fails",
                        {(home / "lib").string()},
                        switch_to(facts, *facts.toolkit)});
  }
}

void check_one_release(const Facts& facts, Findings& findings) {
  const toolkit::Install& toolkit = *facts.toolkit;
  const Version header = toolkit::header_version(facts.toolkit_files.find("include/cuda_runtime_api.h"),
                                                 *toolkit::library_info("cudart"));
  const Version release = header.empty() ? toolkit.release : header.release();
  Strings odd;
  for (const auto& [part, version] :
       toolkit::Versions{{"nvcc", toolkit.version_of("nvcc")}, {"cudart", toolkit.release}}) {
    if (!version.release().agrees_with(release)) odd.push_back(fmt::format("{} {}", part, version));
  }
  Strings pins{"install"};
  for (const Distribution& wheel : facts.distributions) {
    if (!is_one_of(wheel.name, {"nvidia-cuda-nvcc", "nvidia-cuda-crt", "nvidia-nvvm"}) ||
        wheel.folder.parent_path() != toolkit.root)
      continue;
    pins.push_back(fmt::format("{}=={}.*", wheel.name, release));
    if (Version::leading(wheel.version).release() != release)
      odd.push_back(fmt::format("{} {}", wheel.name, wheel.version));
  }
  if (odd.empty()) return;
  const auto is_other = [&](const toolkit::Install& other) {
    return other.has("nvcc") && !other.same_place(toolkit) && other.release[0] == release[0];
  };
  findings.push_back({"mixed-toolkit-components",
                      Severity::error,
                      fmt::format("{} mixes releases: the headers of CUDA {} with {}", toolkit.root, release,
                                  join(odd, ", ")),
                      {toolkit.root.string()},
                      pins.size() > 1 ? pip(facts, pins) : switch_or_install(facts, is_other, release)});
}

}  // namespace

void check_toolkit_contents(const Facts& facts, Findings& findings) {
  check_compiler_is_there(facts, findings);
  if (!facts.can_compile()) return;
  check_parts_are_there(facts, findings);
  check_layout(facts, findings);
  check_one_release(facts, findings);
}

}  // namespace cudaenv::doctor
