// What a build would meet: the toolkit's files, the host compilers, glibc and old caches.

#include <climits>

#include "doctor/gather/gather.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/reading.hpp"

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

BuildFiles build_files_of(const Install& toolkit, const Contents& files,
                          const std::optional<HostCompiler>& host) {
  const fs::path header = files.find("include/cuda_runtime_api.h");
  BuildFiles found{
      .missing_core = missing_from(files, {"include/cuda_runtime.h", "bin/ptxas", "nvvm/bin/cicc"}),
      .missing_math_headers =
          missing_from(files, {"include/cublas_v2.h", "include/cusparse.h", "include/cusolverDn.h"}),
      .has_cudnn_header = !files.find("include/cudnn.h").empty() || is_file("/usr/include/cudnn.h"),
      .runtime_header = {header, header_version(header, *toolkit::library_info("cudart"))},
      .host_config = files.find("include/crt/host_config.h"),
      .math_header = files.find("include/crt/math_functions.h")};
  // conda's compilers bring their own C library headers.
  if (host && !contains(name_of(real_path(host->path)), "-conda-") && !found.math_header.empty())
    found.glibc_break = toolkit::glibc_clash(toolkit.release, found.math_header);
  return found;
}

std::string refused_flag(const fs::path& nvcc, const VerifyOptions& options) {
  const auto is_unset = [&](const char* name) { return options.environment.get(name).empty(); };
  if (std::ranges::all_of(nvcc_flag_variables, is_unset)) return {};
  Strings command{nvcc.string(), "--dryrun", "-E", "-x", "cu", "/dev/null"};
  append(command, words(options.environment.get("CUDAFLAGS")));
  const Outcome outcome = run(options.job(command));
  const std::string_view complaint = before(after(outcome.err, "nvcc fatal"), "\n");
  const bool is_refusal = contains(complaint, "Unknown option") ||
                          contains(complaint, "is not defined for") ||
                          contains(complaint, "Unsupported gpu architecture");
  return is_refusal ? std::string(before(after(complaint, "'"), "'")) : "";
}

}  // namespace

void gather_build(Facts& facts, const Contents& files, const VerifyOptions& options) {
  const Install& toolkit = *facts.toolkit;
  Environment mended = facts.environment;
  for (const std::string& name : facts.naming_no_compiler) mended.unset(name);
  facts.host_compiler = activation::compiler_of_nvcc(toolkit, mended);
  facts.build_files = build_files_of(toolkit, files, facts.host_compiler);
  facts.build_files.has_usual_layout =
      has_usual_layout(toolkit.layout, facts.toolkit_home, facts.build_files.runtime_header.path);
  facts.glibc = toolkit::glibc_of_headers();
  facts.refused_flag = refused_flag(real_path(files.find("bin/nvcc")), options);
  facts.named_compilers = activation::named_compilers(facts.environment);
  facts.torch_limits = python::TorchLimits::of(facts.python, toolkit.release);
  if (facts.torch_limits.exist()) facts.torch_compiler = python::compiler_of_torch(mended);
  facts.stale_builds = activation::stale_builds(toolkit, working_folder(), facts.environment, facts.python);
}

void gather_choices(Facts& facts) {
  if (facts.has_choices) return;
  facts.has_choices = true;
  facts.installs = find_installs(facts.environment);
  facts.glibc = toolkit::glibc_of_headers();
  facts.all_compilers = compilers_for(Install{.max_gcc = INT_MAX, .max_clang = INT_MAX}, facts.environment);
  for (KnownInstall& install : facts.installs) {
    if (!install.has("nvcc")) continue;
    const auto host = std::ranges::find_if(
        facts.all_compilers, [&](const HostCompiler& one) { return one.misfit(install).empty(); });
    install.build_files =
        build_files_of(install, contents_of(install),
                       host == facts.all_compilers.end() ? std::nullopt : std::optional(*host));
    install.torch_limits = python::TorchLimits::of(facts.python, install.release);
  }
}

}  // namespace cudaenv::doctor
