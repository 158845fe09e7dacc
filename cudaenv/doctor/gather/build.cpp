// What a build would meet: the toolkit's files, the host compilers, glibc and old caches.

#include "doctor/gather/gather.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

Strings missing_from(const Contents& files, const Strings& places) {
  Strings names;
  for (const std::string& place : places) {
    if (files.find(place).empty()) names.push_back(name_of(place));
  }
  return names;
}

bool has_usual_layout(toolkit::Layout layout, const fs::path& home, const fs::path& header) {
  if (layout == toolkit::Layout::conda && is_folder(home / "conda-meta"))
    return header.empty() || is_file(home / "include/cuda_runtime_api.h");
  return layout != toolkit::Layout::wheels || !is_file(home / "bin/nvcc.profile") ||
         !expand(home, "lib*/libcudart.so").empty();
}

}  // namespace

void gather_build(Facts& facts, const Contents& files) {
  const Install& toolkit = *facts.toolkit;
  const fs::path header = files.find("include/cuda_runtime_api.h");
  facts.build_files = {
      .missing_core = missing_from(files, {"include/cuda_runtime.h", "bin/ptxas"}),
      .missing_math_headers =
          missing_from(files, {"include/cublas_v2.h", "include/cusparse.h", "include/cusolverDn.h"}),
      .has_cudnn_header = !files.find("include/cudnn.h").empty() || is_file("/usr/include/cudnn.h"),
      .has_usual_layout = has_usual_layout(toolkit.layout, facts.toolkit_home, header),
      .runtime_header = {header, header_version(header, *toolkit::library_info("cudart"))},
      .host_config = files.find("include/crt/host_config.h"),
      .math_header = files.find("include/crt/math_functions.h")};
  const auto& host = facts.host_compiler = activation::compiler_of_nvcc(toolkit, facts.environment);
  // conda's compilers bring their own C library headers.
  if (host && !contains(name_of(real_path(host->path)), "-conda-") &&
      !facts.build_files.math_header.empty()) {
    facts.build_files.glibc = toolkit::glibc_of_headers();
    facts.build_files.glibc_break = toolkit::glibc_clash(toolkit.release, facts.build_files.math_header);
  }
  facts.named_compilers = activation::named_compilers(facts.environment);
  facts.torch_limits = python::TorchLimits::of(facts.python, toolkit.release);
  if (facts.torch_limits.exist()) facts.torch_compiler = python::compiler_of_torch(facts.environment);
  if (!host || host->too_new_for(toolkit) ||
      (facts.torch_compiler && facts.torch_limits.refuse(*facts.torch_compiler)))
    facts.fitting_compilers = compilers_for(toolkit, facts.environment);
  facts.stale_builds = activation::stale_builds(toolkit, working_folder(), facts.environment, facts.python);
}

}  // namespace cudaenv::doctor
