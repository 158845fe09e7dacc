#include "probe/compiler_check.hpp"

#include "toolkit/discovery.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::probe {
namespace {

bool is_stand_in(const fs::path& nvcc) { return is_file(nvcc.parent_path() / ".stand-in"); }

/// torch and CMake go by these variables, not by PATH.
void check_variables(ComponentReport& report, const VerifyOptions& options) {
  for (const char* name : {"CUDACXX", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    const std::string& value = options.environment.get(name);
    if (value.empty()) continue;
    const fs::path named =
        options.environment.find_program(name == std::string_view("CUDACXX") ? value : value + "/bin/nvcc");
    if (named.empty() || same_file(named, report.path) ||
        same_file(compiler_behind(named, options), report.path))
      continue;
    return report.blame(Status::mismatch, real_path(named),
                        fmt::format("{} sends builds to {}, not to {}", name, named, report.path));
  }
}

}  // namespace

fs::path compiler_behind(const fs::path& nvcc, const VerifyOptions& options) {
  fs::path real = toolkit::nvcc_behind(nvcc);
  if (is_file(real.parent_path() / "nvcc.profile") || is_stand_in(real)) return real;
  const Outcome steps = run(options.job({nvcc.string(), "--dryrun", "-E", "-x", "cu", "/dev/null"}));
  const std::string folder(before(after(steps.err, "#$ _HERE_="), "\n"));
  return folder.empty() ? real : real_path(folder + "/nvcc");
}

ComponentReport judge_compiler(const VerifyOptions& options, const toolkit::Contents& selected,
                               const Outcome& outcome) {
  ComponentReport report{.component = "nvcc"};
  const fs::path own = options.expected && options.expected->toolkit.has("nvcc")
                           ? real_path(selected.find("bin/nvcc"))
                           : fs::path();
  const fs::path first = options.environment.find_program("nvcc");
  if (first.empty()) {
    if (!own.empty()) report.blame(Status::unreachable, {}, "there is no nvcc on PATH");
    return report;
  }
  const bool stands_in = contains(outcome.out, "cudaenv stand-in");
  if (stands_in && own.empty()) return report;

  report.version = toolkit::nvcc_version_in(outcome.out);
  report.path = same_file(first, own) || stands_in || !outcome.succeeded() ? real_path(first)
                                                                           : compiler_behind(first, options);
  const std::string named =
      first == report.path ? first.string() : fmt::format("{} ({})", first, report.path);
  if (!outcome.succeeded() || report.version.empty()) {
    report.blame(
        Status::broken, report.path,
        fmt::format("{} {}", named, outcome.succeeded() ? "does not tell its version" : outcome.failure()));
  } else if (own.empty()) {
    report.status = Status::foreign;
    report.detail = "not in the selection; it is " + named;
    if (options.expected) report.compatible = report.version[0] == options.release()[0];
  } else if (!same_file(report.path, own)) {
    report.blame(Status::mismatch, report.path, fmt::format("{} is first on PATH, ahead of {}", named, own));
  } else if (same_file(first, own) && !is_file(first.parent_path() / "nvcc.profile") &&
             is_file(own.parent_path() / "nvcc.profile")) {
    report.blame(Status::broken, first,
                 fmt::format("{} is a link to nvcc alone, which cannot find its headers; remove it", first));
  } else if (report.version.release() != options.release()) {
    report.blame(Status::mismatch, report.path,
                 fmt::format("{} is from CUDA {}, but the runtime beside it from {}", report.path,
                             report.version.release(), options.release()));
  } else {
    report.status = Status::ok;
    check_variables(report, options);
  }
  return report;
}

}  // namespace cudaenv::probe
