// What a build meets: the host compiler, glibc, the framework's CUDA, and old build caches.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

std::string get_fitting_compiler(const Facts& facts, bool must_install) {
  const bool has_one =
      !must_install && std::ranges::any_of(toolkit::compilers_for(*facts.toolkit, facts.environment),
                                           [&](const toolkit::HostCompiler& compiler) {
                                             return !facts.torch_limits.refuse(compiler);
                                           });
  const std::string change = switch_to(facts, *facts.toolkit);
  return has_one ? change : fmt::format("{} && cudaenv install gcc && {}", change, change);
}

void check_host_compiler(const Facts& facts, Findings& findings) {
  const toolkit::Install& toolkit = *facts.toolkit;
  const auto too_new = [&](const toolkit::HostCompiler& compiler) {
    return fmt::format("{} is too new for CUDA {}, which takes up to {}", compiler.describe(),
                       toolkit.release, compiler.limit_in(toolkit));
  };
  const Import* framework = facts.gpu_framework();
  const Severity severity = framework == nullptr
                                ? Severity::error
                                : std::min(Severity::warning, once_compiled(facts, Severity::error));
  bool was_named = false;
  for (const auto& [variable, compiler] : facts.named_compilers) {
    const bool is_nvccs = facts.host_compiler && facts.host_compiler->path == compiler.path;
    if (!compiler.too_new_for(toolkit) || (variable == "NVCC_CCBIN" && !is_nvccs)) continue;
    was_named = was_named || is_nvccs;
    findings.push_back({"host-compiler-or-glibc", is_nvccs ? severity : Severity::warning,
                        fmt::format("{} names {}, but {}", variable, compiler.path, too_new(compiler)),
                        origin_of(facts, variable), set_variable(facts, variable, "")});
  }
  if (!facts.host_compiler) {
    findings.push_back({"host-compiler-or-glibc",
                        Severity::warning,
                        "nvcc needs a host compiler, and there is no gcc on PATH",
                        {"PATH=" + facts.environment.get("PATH")},
                        get_fitting_compiler(facts, false)});
  } else if (facts.host_compiler->too_new_for(toolkit) && !was_named) {
    findings.push_back(
        {"host-compiler-or-glibc",
         severity,
         too_new(*facts.host_compiler),
         {facts.host_compiler->path.string(), facts.toolkit_files.find("include/crt/host_config.h").string()},
         get_fitting_compiler(facts, false)});
  }
}

/// Where nvcc's own compiler is too new as well, one switch mends both.
void check_torch_compiler(const Facts& facts, Findings& findings) {
  const bool is_named = !facts.environment.get("CXX").empty();
  const bool is_reported =
      !is_named && facts.host_compiler && facts.host_compiler->too_new_for(*facts.toolkit);
  if (!facts.torch_compiler || !facts.torch_limits.refuse(*facts.torch_compiler) || is_reported) return;
  const std::string fix = get_fitting_compiler(facts, false);
  findings.push_back(
      {"host-compiler-or-glibc", std::min(Severity::warning, once_compiled(facts, Severity::error)),
       fmt::format("{}{}, but {}", is_named ? "CXX is " : "c++ is ", facts.torch_compiler->path,
                   facts.torch_limits.refusal(*facts.torch_compiler, facts.toolkit->release)),
       origin_of(facts, "CXX"),
       is_named ? fmt::format("{} && {}", set_variable(facts, "CXX", ""), fix) : fix});
}

void check_glibc(const Facts& facts, Findings& findings) {
  // conda's compilers bring their own C library headers.
  if (!facts.host_compiler || contains(name_of(real_path(facts.host_compiler->path)), "-conda-")) return;
  const std::string features = read_or_empty("/usr/include/features.h");
  Version glibc;
  for (const std::string& line : split(features, '\n')) {
    const Strings parts = words(line);
    if (parts.size() == 3 && parts[1] == "__GLIBC_MINOR__") glibc = Version::leading("2." + parts[2]);
  }
  const fs::path header = facts.toolkit_files.find("include/crt/math_functions.h");
  for (const compat::GlibcBreak& clash : compat::glibc_breaks(facts.toolkit->release, glibc)) {
    if (header.empty() || contains(read_or_empty(header), clash.marker)) continue;
    return findings.push_back(
        {"host-compiler-or-glibc",
         Severity::error,
         fmt::format("CUDA {} declares {} in a way that glibc {} rejects, whichever system gcc is used. CUDA "
                     "{} mends that, and so does a gcc with its own older headers",
                     facts.toolkit->release, clash.function, glibc, clash.fixed_in),
         {header.string(), "/usr/include/features.h"},
         get_fitting_compiler(facts, true)});
  }
}

void check_framework_release(const Facts& facts, Findings& findings) {
  const Version& release = facts.toolkit->release;
  for (const Import& one : facts.imports) {
    const python::Framework& framework = one.framework;
    if (framework.cuda.empty() || framework.cuda.agrees_with(release) ||
        !is_one_of(framework.name, {"torch", "paddle"}))
      continue;
    const bool same_major = framework.cuda[0] == release[0];
    Finding finding{
        "toolkit-framework-mismatch",
        same_major ? Severity::note : once_compiled(facts, Severity::error),
        fmt::format("The toolkit is {}, and Python has {}. {}", describe(*facts.toolkit),
                    framework.describe(),
                    same_major ? "Extensions will build, with a warning"
                               : "That matters only when an extension is compiled, which will fail"),
        {(facts.toolkit_home / "bin/nvcc").string(), framework.folder.string()}};
    if (!facts.sign_of_compiling.empty())
      finding.evidence.push_back(fmt::format("extensions are compiled here: {}", facts.sign_of_compiling));
    finding.incidental = same_major;
    finding.fix = switch_or_install(
        facts,
        [&](const toolkit::Install& other) {
          return other.has("nvcc") &&
                 (same_major ? other.release == framework.cuda : other.release[0] == framework.cuda[0]);
        },
        framework.cuda);
    findings.push_back(std::move(finding));
  }
}

}  // namespace

void check_compilers(const Facts& facts, Findings& findings) {
  if (!facts.can_compile()) return;
  check_host_compiler(facts, findings);
  check_torch_compiler(facts, findings);
  check_glibc(facts, findings);
  check_framework_release(facts, findings);
  for (const activation::StaleBuild& stale : facts.stale_builds) {
    findings.push_back({"stale-build-cache",
                        Severity::warning,
                        fmt::format("A build cache will go on using {} as it was then, not {}",
                                    stale.compiler, describe(*facts.toolkit)),
                        {stale.file.string()},
                        stale.remedy});
  }
}

}  // namespace cudaenv::doctor
