#include "probe/compiler_check.hpp"

#include "toolkit/discovery.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv {
namespace {

bool is_stand_in(const fs::path& nvcc) { return is_file(nvcc.parent_path() / ".stand-in"); }

/// torch and CMake go by these variables, not by PATH.
void check_variables(ComponentReport& report, const Trial& trial) {
  for (const char* name : {"CUDACXX", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    const std::string& value = trial.environment.get(name);
    if (value.empty()) continue;
    const fs::path named =
        trial.environment.find_program(name == std::string_view("CUDACXX") ? value : value + "/bin/nvcc");
    if (named.empty() || same_file(named, report.path) ||
        same_file(compiler_behind(named, trial), report.path))
      continue;
    return report.blame(Status::mismatch, real_path(named),
                        cat(name, " sends builds to ", named, ", not to ", report.path));
  }
}

}  // namespace

fs::path compiler_behind(const fs::path& nvcc, const Trial& trial) {
  fs::path real = nvcc_behind(nvcc);
  if (is_file(real.parent_path() / "nvcc.profile") || is_stand_in(real)) return real;
  const Outcome steps = run(trial.job({nvcc.string(), "--dryrun", "-E", "-x", "cu", "/dev/null"}));
  const std::string folder(before(after(steps.err, "#$ _HERE_="), "\n"));
  return folder.empty() ? real : real_path(folder + "/nvcc");
}

std::optional<Job> compiler_job(const Trial& trial) {
  if (trial.environment.find_program("nvcc").empty()) return std::nullopt;
  return trial.job({"nvcc", "--version"});
}

ComponentReport judge_compiler(const Trial& trial, const Contents& selected, const Outcome& outcome) {
  ComponentReport report{.component = "nvcc"};
  const fs::path own = trial.expected && trial.expected->toolkit.has("nvcc")
                           ? real_path(selected.find("bin/nvcc"))
                           : fs::path();
  const fs::path first = trial.environment.find_program("nvcc");
  if (first.empty()) {
    if (!own.empty()) report.blame(Status::unreachable, {}, "there is no nvcc on PATH");
    return report;
  }
  const bool stands_in = contains(outcome.out, "cudaenv stand-in");
  if (stands_in && own.empty()) return report;

  report.version = nvcc_version_in(outcome.out);
  report.path = same_file(first, own) || stands_in || !outcome.succeeded() ? real_path(first)
                                                                           : compiler_behind(first, trial);
  const std::string named = first == report.path ? first.string() : cat(first, " (", report.path, ')');
  if (!outcome.succeeded() || report.version.empty()) {
    report.blame(Status::broken, report.path,
                 cat(named, ' ', outcome.succeeded() ? "does not tell its version" : outcome.failure()));
  } else if (own.empty()) {
    report.status = Status::foreign;
    report.detail = "not in the selection; it is " + named;
    if (trial.expected) report.compatible = report.version[0] == trial.release()[0];
  } else if (!same_file(report.path, own)) {
    report.blame(Status::mismatch, report.path, cat(named, " is first on PATH, ahead of ", own));
  } else if (same_file(first, own) && !is_file(first.parent_path() / "nvcc.profile") &&
             is_file(own.parent_path() / "nvcc.profile")) {
    report.blame(Status::broken, first,
                 cat(first, " is a link to nvcc alone, which cannot find its headers; remove it"));
  } else if (report.version.release() != trial.release()) {
    report.blame(Status::mismatch, report.path,
                 cat(report.path, " is from CUDA ", report.version.release(),
                     ", but the runtime beside it from ", trial.release()));
  } else {
    report.status = Status::ok;
    check_variables(report, trial);
  }
  return report;
}

}  // namespace cudaenv
