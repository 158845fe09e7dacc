#include "probe/exercises.hpp"

#include "base/embedded.hpp"
#include "base/writing.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::probe {
namespace {

bool has_status(const Report& report, std::string_view component, std::initializer_list<Status> statuses) {
  const ComponentReport* found = report.find(component);
  return found != nullptr && includes(statuses, found->status);
}

bool gpu_answers(const Report& report) {
  return report.driver.status == DriverStatus::ok || report.driver.status == DriverStatus::limited;
}

/// Real code for the GPU, since an older driver cannot compile a newer toolkit's PTX: its own, else that of
/// an earlier minor. With neither, nvcc's default gives PTX.
Strings architecture_flags(const VerifyOptions& options, int capability) {
  std::vector<int> known = compat::capabilities_of(options.release());
  if (known.empty()) {
    for (const std::string& code : words(run(options.job({"nvcc", "--list-gpu-code"})).out))
      known.push_back(Version::leading(after(code, "sm_"))[0]);
  }
  std::erase_if(known,
                [&](int built) { return !compat::machine_code_runs(built, capability, options.release()); });
  return known.empty() ? Strings() : Strings{fmt::format("-arch=sm_{}", std::ranges::max(known))};
}

ComponentReport judge_numbers(std::string name, const Outcome& outcome) {
  ComponentReport row{.component = std::move(name), .status = Status::ok};
  const machine::Answers answers(outcome.out);
  const std::string problem = answers.text("error");
  if (!outcome.succeeded() || answers.text("numbers") != "right")
    row.blame(Status::broken, {}, problem.empty() ? outcome.failure() : problem);
  return row;
}

/// The versions that the compiler really saw, against those that were loaded.
void compare_versions(ComponentReport& row, const machine::Answers& answers, const Report& report,
                      const VerifyOptions& options) {
  const Version runtime = Version::from_cuda_code(answers.number("cudart_header"));
  const Version header = toolkit::library_info("cudnn")->version_from_code(answers.number("cudnn_header"));
  const Version library = toolkit::library_info("cudnn")->version_from_code(answers.number("cudnn_library"));
  if (runtime != options.release()) {
    row.blame(
        Status::mismatch, {},
        fmt::format("nvcc included the headers of CUDA {}; look at CPATH and NVCC_PREPEND_FLAGS", runtime));
  } else if (header != library && has_status(report, "cudnn", {Status::ok})) {
    row.blame(Status::mismatch, {},
              fmt::format("CUDNN_VERSION is {}, but cudnnGetVersion() gives {}", header, library));
  }
}

}  // namespace

void exercise_compiler(Report& report, const VerifyOptions& options, const toolkit::Contents& selected) {
  ComponentReport row{.component = "compile"};
  if (!has_status(report, "nvcc", {Status::ok})) return report.components.push_back(row);

  const TemporaryFolder folder(options.temporary, "cudaenv", options.run_as);
  {
    const FileAccessAs access(options.run_as);
    write_new_file(folder.path() / "check.cu", embedded_file("cudaenv/probe/check.cu"));
  }
  Job compile = options.job({"nvcc", "check.cu", "-o", "check"}, 20);
  compile.folder = folder.path();
  if (has_status(report, "cudnn", {Status::ok}) && !selected.find("include/cudnn.h").empty())
    append(compile.command, {"-DWITH_CUDNN", "-lcudnn"});
  if (gpu_answers(report))
    append(compile.command, architecture_flags(options, report.driver.facts.gpus[0].capability));

  const std::string program = (folder.path() / "check").string();
  const Outcome compiled = run(compile);
  const Outcome ran = compiled.succeeded() ? run(options.job({program})) : Outcome();
  row.status = Status::ok;
  row.version = report.find("nvcc")->version;
  if (!compiled.succeeded()) {
    row.blame(Status::broken, {}, "nvcc " + compiled.failure());
  } else if (!ran.succeeded()) {
    row.blame(Status::broken, {}, "the compiled program " + ran.failure());
  } else {
    compare_versions(row, machine::Answers(ran.out), report, options);
  }
  report.components.push_back(row);
  if (ran.succeeded() && gpu_answers(report))
    report.components.push_back(judge_numbers("kernel", run(options.job({program, "kernel"}, 4))));
}

void exercise_gpu_libraries(Report& report, const VerifyOptions& options) {
  const auto is_usable = [&](std::string_view component) {
    return has_status(report, component, {Status::ok, Status::foreign}) &&
           report.find(component)->compatible != false;
  };
  if (!gpu_answers(report) || !is_usable("cudart")) return;
  for (const std::string& component : toolkit::addon_components()) {
    const std::string exercise(toolkit::library_info(component)->addon->exercise);
    if (exercise.empty() || !is_usable(component)) continue;
    const Job job = options.probe(
        {exercise, report.find("cudart")->path.string(), report.find(component)->path.string()}, 8);
    report.components.push_back(judge_numbers(exercise, run(job)));
  }
}

}  // namespace cudaenv::probe
