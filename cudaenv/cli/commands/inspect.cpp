#include "base/writing.hpp"
#include "build/subjects.hpp"
#include "cli/commands.hpp"
#include "cli/gpu_code_output.hpp"
#include "gpucode/reading.hpp"

namespace cudaenv::cli {

struct Inspect : Command {
  Strings names;

  Gpus targets;
  machine::DriverFacts driver;  ///< Empty when the targets are another machine's.

  void add_options(CLI::App& app) {
    app.add_option("FILE", names, "a library, a program, a folder, a wheel or an installed package")
        ->required();
    add_shared(app, {gpu_option, python_option, json_flag});
  }

  /// Whether it runs, and in words.
  std::pair<bool, std::string> verdict_on(const gpucode::GpuCode& code, const compat::Gpu& gpu) const {
    const gpucode::Verdict verdict = judge(code, gpu.capability);
    const compat::DriverFit fit = driver.fit(code.cuda);
    const std::string parts = fmt::format("{} of its {} parts", verdict.lacking, verdict.total);
    if (verdict.fit == gpucode::Fit::none)
      return {false,
              verdict.lacking < verdict.total ? parts + " have no code for it" : "it has no code for it"};
    if (fit == compat::DriverFit::too_old ||
        (fit == compat::DriverFit::limited && verdict.fit == gpucode::Fit::ptx))
      return {false, fmt::format("{} is too old for its {}", driver.describe(),
                                 verdict.fit == gpucode::Fit::ptx ? "PTX" : "code")};
    if (verdict.fit == gpucode::Fit::ptx) return {true, "the driver compiles its PTX at first use"};
    return {true, verdict.lacking == 0 ? "" : parts + " are for other GPUs"};
  }

  Json report_on(const std::string& path, const gpucode::GpuCode& code) {
    const std::string built_by = code.cuda.empty() ? "" : fmt::format("CUDA {}: ", code.cuda);
    std::vector<Row> rows{{{code.empty() ? "no GPU code" : built_by + code.all.string()}}};
    if (!code.empty() && code.lists.empty())
      rows.push_back({{"that code has no kernels, so the GPU does not matter to it"}});
    bool runs = !code.empty();
    for (const compat::Gpu& gpu : code.lists.empty() ? Gpus() : targets) {
      const auto [does, how] = verdict_on(code, gpu);
      runs = runs && does;
      if (!does) exit_code = exit_failed;
      rows.push_back({{fmt::format("{} on {}{}{}", does ? "runs" : "does not run", gpu.describe(),
                                   how.empty() ? "" : ": ", how),
                       does ? Colour::green : Colour::red}});
    }
    if (!json) {
      print(places.show(path));
      print_table(rows, "  ");
    }
    return json_of(path, code, targets.empty() ? std::nullopt : std::optional(runs));
  }

  void run() {
    targets = named_gpus();
    if (targets.empty()) {
      driver = ask_driver(environment, machine::DriverQuestion::version);
      targets = distinct_gpus_of_machine(driver, environment);
    }
    const TemporaryFolder scratch(places.temporary);
    Json files = Json::array();
    bool has_code = false;
    bool damaged = false;
    for (const std::string& name : names) {
      for (const build::Subject& subject :
           build::subjects_named(name, python(), environment, scratch.path())) {
        std::optional<gpucode::GpuCode> code;
        try {
          code = gpucode::gpu_code_of(subject.file);
        } catch (const Error& damage) {
          if (subject.is_named) throw;
          warn(replace_all(damage.one_line(), subject.file.string(), subject.path));
          damaged = true;
        }
        if (!code && subject.is_named)
          throw bad_input(subject.path + " is no library, program, object or wheel",
                          "name one of those, a folder, or an installed package");
        if (!code || (code->empty() && !subject.is_named)) continue;
        has_code = has_code || !code->empty();
        files.push_back(report_on(subject.path, *code));
      }
    }
    if (!has_code) exit_code = exit_failed;
    if (damaged) exit_code = exit_bad_input;
    if (json) return print_json({{"files", files}});
    if (files.empty()) print("no GPU code in " + join(names, ", "));
    if (has_code && targets.empty()) warn("there is no GPU here; --gpu names one to check against");
  }
};

const CommandInfo inspect_command =
    command<Inspect>("inspect", "Show the GPU code in a file or a package, and whether it runs on your GPU",
                     "cudaenv inspect flash_attn", "cudaenv inspect dist/*.whl --gpu a100,h100");

}  // namespace cudaenv::cli
