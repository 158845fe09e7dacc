// What a build meets: the host compiler, glibc, the framework's CUDA, and old build caches.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

Remedy get_fitting_compiler(const Facts& facts) {
  const auto fits = [&](const HostCompiler& compiler) {
    return compiler.misfit(*facts.toolkit).empty() && !facts.torch_limits.refuse(compiler);
  };
  return switch_to(facts, *facts.toolkit, std::ranges::none_of(facts.all_compilers, fits));
}

Severity error_once_compiled(const Facts& facts) { return facts.sign_of_compiling.empty() ? warning : error; }

void check_host_compiler(const Facts& facts, Reporter& report) {
  const Install& toolkit = *facts.toolkit;
  const Severity severity = facts.gpu_framework() == nullptr ? error : error_once_compiled(facts);
  bool was_named = false;
  for (const auto& [variable, compiler] : facts.named_compilers) {
    const bool is_nvccs = facts.host_compiler && facts.host_compiler->path == compiler.path;
    if (compiler.misfit(toolkit).empty() || (variable == "NVCC_CCBIN" && !is_nvccs)) continue;
    was_named = was_named || is_nvccs;
    report(is_nvccs ? severity : warning, "host-compiler-or-glibc",
           fmt::format("{} names {}, but {}", variable, compiler.path, compiler.misfit(toolkit)),
           origin_of(facts, variable),
           replace_value(facts, variable, activation::without_compiler(facts.environment, variable)));
  }
  if (!facts.host_compiler) {
    report(warning, "host-compiler-or-glibc", "nvcc needs a host compiler, and there is no gcc on PATH",
           "PATH=" + facts.environment.get("PATH"), get_fitting_compiler(facts));
  } else if (!facts.host_compiler->misfit(toolkit).empty() && !was_named) {
    report(severity, "host-compiler-or-glibc", facts.host_compiler->misfit(toolkit),
           {facts.host_compiler->path, facts.build_files.host_config}, get_fitting_compiler(facts));
  }
}

/// Where nvcc's own compiler is too new as well, one switch mends both.
void check_torch_compiler(const Facts& facts, Reporter& report) {
  const std::optional<HostCompiler>& compiler = facts.torch_compiler;
  const bool is_named = !facts.environment.get("CXX").empty();
  const bool is_reported =
      !is_named && facts.host_compiler && !facts.host_compiler->misfit(*facts.toolkit).empty();
  if (!compiler || !facts.torch_limits.refuse(*compiler) || is_reported) return;
  report(error_once_compiled(facts), "host-compiler-or-glibc",
         fmt::format("{} is {}, but {}", is_named ? "CXX" : "c++", compiler->path,
                     facts.torch_limits.refusal(*compiler, facts.toolkit->release)),
         origin_of(facts, "CXX"),
         (is_named ? replace_value(facts, "CXX", "") : Remedy()) + get_fitting_compiler(facts));
}

void check_glibc(const Facts& facts, Reporter& report) {
  const BuildFiles& files = facts.build_files;
  if (!files.glibc_break) return;
  report(error, "host-compiler-or-glibc",
         fmt::format("CUDA {} declares {} in a way that glibc {} rejects, whichever system gcc is used. CUDA "
                     "{} mends that, and so does a gcc with its own older headers",
                     facts.toolkit->release, files.glibc_break->function, facts.glibc,
                     files.glibc_break->fixed_in),
         {files.math_header, "/usr/include/features.h"}, switch_to(facts, *facts.toolkit, true));
}

void check_framework_release(const Facts& facts, const Import& one, Reporter& report) {
  const Framework& framework = one.framework;
  const Version release = facts.can_compile() ? facts.toolkit->release : Version();
  if (!framework.builds_extensions || framework.cuda.agrees_with(release)) return;
  const bool same_major = framework.cuda[0] == release[0];
  const auto suits = [&](const Install& other) {
    return same_major ? other.release == framework.cuda : other.release[0] == framework.cuda[0];
  };
  Evidence evidence{facts.toolkit_home / "bin/nvcc", framework.folder};
  if (!facts.sign_of_compiling.empty())
    evidence.add("extensions are compiled here: " + facts.sign_of_compiling.string());
  const std::string message =
      fmt::format("The toolkit is {}, and Python has {}. {}", describe(*facts.toolkit), framework.describe(),
                  same_major ? "Another minor of the same major only draws a warning from a build"
                             : "That matters only when an extension is compiled, which will fail");
  Remedy remedy = get_toolkit(facts, {suits, framework.cuda});
  if (same_major) remedy.obstacle.clear();
  report(same_major ? note : once_compiled(facts, error), "toolkit-framework-mismatch", message, evidence,
         remedy)
      .incidental = same_major;
}

void check_build_caches(const Facts& facts, Reporter& report) {
  for (const activation::StaleBuild& stale : facts.stale_builds) {
    report(warning, "stale-build-cache",
           fmt::format("A build cache remembers {}, and will not take up {}", stale.compiler,
                       describe(*facts.toolkit)),
           stale.file, Remedy::run(stale.remedy));
  }
}

}  // namespace

const Topic compiler_rules{
    .with_nvcc = {check_host_compiler, check_torch_compiler, check_glibc, check_build_caches},
    .for_each_framework = {check_framework_release}};

}  // namespace cudaenv::doctor
