#include "build/proof.hpp"

#include "base/json.hpp"
#include "base/writing.hpp"
#include "build/packages.hpp"
#include "doctor/loading.hpp"
#include "gpucode/reading.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::build {
namespace {

constexpr const char* without_cuda = "extension-without-cuda";

bool is_intermediate(const fs::path& file) {
  return is_one_of(file.extension().string(), {".o", ".a", ".obj"});
}

bool is_driver_library(std::string_view name) { return starts_with_any(name, {"libcuda.so", "libnvidia-"}); }

/// What the loader would say, worked out from the files; empty when it would load.
std::string load_failure(const fs::path& file, const Environment& environment,
                         const std::optional<python::Python>& python) {
  const auto process = doctor::plan_of_file(file, environment, python);
  for (const loader::Load& load : process->loads()) {
    if (load.path.empty() && !is_driver_library(load.name) && same_file(load.needed_by, file))
      return load.name + ": cannot open shared object file";
  }
  for (const loader::Unresolved& lack : doctor::unresolved_in(*process)) {
    if (same_file(lack.needed_by, file)) return "undefined symbol: " + lack.name();
  }
  return {};
}

const char* code_for_load_failure(std::string_view failure) {
  if (contains(failure, "cannot open shared object")) return "cuda-major-missing";
  return contains(failure, "symbol: _Z") || contains(failure, "version `") ? "cxx-abi-mismatch"
                                                                           : "program-error";
}

class Prover {
 public:
  Prover(const Plan& plan, const Outputs& outputs, const Home& home, const fs::path& scripts)
      : plan_(plan), outputs_(outputs), home_(home), scripts_(scripts) {}

  Proof run(const Journal& journal) {
    read_files();
    if (proof_.files.empty()) {
      report_no_code(journal);
      return proof_;
    }
    for (ProvedFile& one : proof_.files) check_code(one);
    load_files();
    return proof_;
  }

 private:
  std::string shown(const Output& output) const {
    return output.wheel.empty() ? name_of(output.file)
                                : fmt::format("{} in {}", name_of(output.file), name_of(output.wheel));
  }

  bool is_extension(const fs::path& file) const {
    return plan_.options.python &&
           ((plan_.framework && plan_.framework->is_linked_by(file)) || doctor::calls_python(file));
  }

  /// The build again, in a way that cannot be skipped.
  std::string rebuild(const Output& output) const {
    if (!plan_.work.installs || plan_.work.distributions.empty())
      return plan_.work.command == Strings{"make"} ? plan_.typed({}, {"make", "--always-make"}) : "";
    Strings command = plan_.work.command;
    for (const char* flag : {"--force-reinstall", "--no-deps"}) add_once(command, std::string(flag));
    if (outputs_.are_old) return plan_.typed({}, command);
    append(command,
           {"--no-cache-dir", "--no-binary", output.distribution.empty() ? ":all:" : output.distribution});
    const PackageSwitches* known = switches_of(output.distribution);
    return (known == nullptr || known->from_source.empty() ? "" : "env " + known->from_source + ' ') +
           plan_.typed({}, command);
  }

  void read_files() {
    for (const Output& output : outputs_.files) {
      const gpucode::GpuCode code = gpucode::gpu_code_of(output.file).value_or(gpucode::GpuCode());
      if (!code.lists.empty()) proof_.files.push_back({output, code});
      if (code.lists.empty() && !is_intermediate(output.file)) hosts_only_.push_back(output);
    }
    const auto is_part = [](const ProvedFile& one) { return is_intermediate(one.output.file); };
    // Objects speak for a build only when nothing was linked. A static library is a result too.
    if (!std::ranges::all_of(proof_.files, is_part) || !outputs_.distributions.empty())
      std::erase_if(proof_.files, is_part);
    if (std::ranges::any_of(proof_.files,
                            [](const ProvedFile& one) { return one.output.file.extension() == ".a"; }))
      std::erase_if(proof_.files, [](const ProvedFile& one) { return one.output.file.extension() != ".a"; });

    for (const Output& output : proof_.files.empty() ? std::vector<Output>() : hosts_only_) {
      const auto is_its = [&](const ProvedFile& one) {
        return one.output.distribution == output.distribution;
      };
      const auto is_said = [&](const Finding& finding) {
        return finding.message.starts_with(output.distribution + ' ');
      };
      if (output.distribution.empty() || !plan_.framework || !plan_.framework->is_linked_by(output.file) ||
          std::ranges::any_of(proof_.files, is_its) || std::ranges::any_of(proof_.findings, is_said))
        continue;
      const bool was_asked_for =
          includes(plan_.work.distributions, output.distribution) || !plan_.work.projects.empty();
      proof_.findings.push_back({without_cuda,
                                 was_asked_for ? Severity::error : Severity::warning,
                                 output.distribution + " has no GPU code",
                                 {output.file.string()},
                                 rebuild(output)});
    }
  }

  void report_no_code(const Journal& journal) {
    if (outputs_.only_configured)
      return proof_.remarks.push_back(
          "CMake built nothing yet; `cudaenv build -- cmake --build FOLDER` does");
    if (journal.ran_nvcc && outputs_.files.empty() && outputs_.distributions.empty())
      return proof_.remarks.push_back("what nvcc compiled is gone, so there is nothing to prove");
    Finding finding{.code = without_cuda, .message = "The command succeeded, but "};
    for (const Output& output : hosts_only_) {
      if (finding.evidence.size() < 3) finding.evidence.push_back(output.file.string());
    }
    if (outputs_.has_cuda_sources && hosts_only_.empty()) {
      finding.message +=
          "it installed CUDA sources and no GPU code, so the package compiles at first use. Run that under "
          "`cudaenv build -- python SCRIPT`";
    } else if (outputs_.are_old) {
      finding.message += "it built nothing, and what was there has no GPU code";
    } else {
      finding.message +=
          hosts_only_.empty() ? "it made nothing with GPU code" : "what it made has no GPU code";
      if (!journal.ran_nvcc)
        finding.message +=
            ". It never ran nvcc, so it took something ready-made, or the project has a switch of its own "
            "for CUDA";
      if (journal.ran_nvcc && !hosts_only_.empty())
        finding.message +=
            ". nvcc found no kernel in it, which is right only for a program that just calls CUDA";
    }
    if (!hosts_only_.empty()) finding.fix = rebuild(hosts_only_[0]);
    proof_.findings.push_back(finding);
  }

  void check_code(ProvedFile& one) {
    const std::string path = one.output.wheel.empty() ? one.output.file.string() : one.output.wheel.string();
    // Beside general files, one for a special architecture is loaded only on that GPU.
    const auto is_general = [](const ProvedFile& other) { return !other.code.all.is_special(); };
    const bool is_judged = plan_.targets.origin != Targets::Origin::guess &&
                           (is_general(one) || std::ranges::none_of(proof_.files, is_general));
    for (const compat::Gpu& gpu : is_judged ? plan_.targets.gpus : compat::Gpus()) {
      const gpucode::Verdict verdict = judge(one.code, gpu.capability);
      if (verdict.fit == gpucode::Fit::ptx)
        proof_.remarks.push_back(fmt::format("{} has only PTX for {}, which the driver compiles at first use",
                                             shown(one.output), gpu.describe()));
      if (verdict.fit != gpucode::Fit::none) continue;
      const std::string part = verdict.lacking < verdict.total
                                   ? fmt::format(" in {} of its {} parts", verdict.lacking, verdict.total)
                                   : "";
      return fail(one, {"wheel-missing-sm",
                        Severity::error,
                        fmt::format("{}{} has no code for {}{}",
                                    outputs_.are_old ? "Nothing was built, and the existing " : "",
                                    shown(one.output), gpu.describe(), part),
                        {fmt::format("{} holds {}", path, one.code.all)},
                        rebuild(one.output)});
    }
    if (!one.code.cuda.empty() && one.code.cuda != plan_.toolkit().release)
      proof_.remarks.push_back(fmt::format("{} was compiled by CUDA {}, not by this build's {}",
                                           shown(one.output), one.code.cuda, plan_.toolkit().release));
  }

  void fail(ProvedFile& one, const Finding& finding) {
    one.is_sound = false;
    if (std::ranges::count(proof_.findings, finding.code, &Finding::code) == 0)
      proof_.findings.push_back(finding);
  }

  /// The selection's environment, with the files' own folders, since a package may load those by hand.
  Environment loading_environment(Environment environment) const {
    Strings folders = split(environment.get("LD_LIBRARY_PATH"), ':');
    for (const Output& output : outputs_.files) {
      if (toolkit::is_shared_library(name_of(output.file)))
        add_once(folders, output.file.parent_path().string());
    }
    folders.push_back((scripts_ / "stubs").string());
    environment.set("LD_LIBRARY_PATH", join(folders, ":"));
    return environment;
  }

  /// With no driver here, a stub stands in for it, for this one process.
  void stand_in_for_driver(const fs::path& file) {
    for (const std::string& name : loader::Requester::read(file).linkage.needed) {
      if (!is_driver_library(name) || is_present(scripts_ / "stubs" / name) ||
          !loader::LibrarySearch(plan_.switching.base).find(name).empty())
        continue;
      make_folders(scripts_ / "stubs");
      make_link(home_.link_folder() / (toolkit::stem_of(name) + ".so"), scripts_ / "stubs" / name);
      proof_.remarks.push_back(fmt::format("this machine has no {}, so a stub stood in for it", name));
    }
  }

  /// The failure of each, or empty text, by its path.
  ParsedJson load_in_python(const Paths& files, const Environment& environment) const {
    if (files.empty()) return ParsedJson::object();
    const bool needs_framework = plan_.framework && std::ranges::any_of(files, [&](const fs::path& file) {
                                   return plan_.framework->is_linked_by(file);
                                 });
    Job job{.command = {plan_.options.python->interpreter.string(), (scripts_ / "load_check.py").string(),
                        needs_framework ? plan_.framework->name : ""},
            .environment = environment,
            .time_limit = std::chrono::minutes(10),
            .folder = "/"};
    for (const fs::path& file : files) job.command.push_back(file.string());
    const Outcome outcome = cudaenv::run(job);
    if (outcome.succeeded()) return parse_json(outcome.out);
    ParsedJson failures;
    for (const fs::path& file : files) failures[file.string()] = "Python " + outcome.failure();
    return failures;
  }

  /// A library may leave symbols to the program that links it.
  std::string program_that_completes(const fs::path& library, const Environment& environment) const {
    for (const Output& output : outputs_.files) {
      if (toolkit::is_shared_library(name_of(output.file)) || !is_program(output.file)) continue;
      const auto process = doctor::plan_of_file(output.file, environment, std::nullopt);
      const auto is_it = [&](const loader::Load& load) { return same_file(load.path, library); };
      if (std::ranges::any_of(process->loads(), is_it) && doctor::unresolved_in(*process).empty())
        return name_of(output.file);
    }
    return {};
  }

  /// Why a file that is not Python's would not load; or empty.
  std::string native_failure(const fs::path& file, const Environment& environment) {
    std::string failure = load_failure(file, environment, std::nullopt);
    const std::string program =
        failure.starts_with("undefined") ? program_that_completes(file, environment) : "";
    if (program.empty()) return failure;
    add_once(proof_.remarks,
             fmt::format("{} loads in {}, but not by itself ({})", name_of(file), program, failure));
    return {};
  }

  void load_files() {
    // A module with no kernels of its own is what Python imports, and can fail just as well.
    for (const Output& output : hosts_only_) {
      const auto is_its = [&](const ProvedFile& one) {
        return one.output.distribution == output.distribution;
      };
      if (is_extension(output.file) && std::ranges::any_of(proof_.files, is_its))
        proof_.files.push_back({output});
    }
    Paths extensions;
    for (const ProvedFile& one : proof_.files) {
      stand_in_for_driver(one.output.file);
      if (is_extension(one.output.file)) extensions.push_back(one.output.file);
    }
    const Environment inside = loading_environment(plan_.switching.switched());
    const ParsedJson failures = load_in_python(extensions, inside);
    std::string outside;
    for (ProvedFile& one : proof_.files) {
      const fs::path& file = one.output.file;
      if (loader::Requester::read(file).linkage.needed.empty()) continue;
      const std::string failure =
          includes(extensions, file) ? text_in(failures, file.string()) : native_failure(file, inside);
      one.loads = failure.empty();
      if (!failure.empty()) {
        fail(one, {code_for_load_failure(failure),
                   Severity::error,
                   shown(one.output) + " does not load",
                   {failure},
                   rebuild(one.output)});
      } else if (outside.empty()) {
        outside = load_failure(file, loading_environment(plan_.switching.base), plan_.options.python);
        if (outside == load_failure(file, inside, plan_.options.python)) outside.clear();
      }
    }
    const auto has = [&](bool loads) {
      return std::ranges::count(proof_.files, std::optional(loads), &ProvedFile::loads) != 0;
    };
    const auto is_jit = [&](const ProvedFile& one) {
      return !outputs_.jit_cache.empty() && is_within(one.output.file, outputs_.jit_cache);
    };
    if (std::ranges::any_of(proof_.files, is_jit)) {
      proof_.remarks.push_back(
          "torch finds this only under `cudaenv build`, so run your program that way; elsewhere it compiles "
          "again");
    } else if (has(true) && !has(false)) {
      proof_.remarks.push_back(outside.empty()
                                   ? "it will load outside cudaenv too"
                                   : fmt::format("outside cudaenv it will not load ({}); run it after "
                                                 "`cudaenv use {}`, or through `cudaenv exec`",
                                                 outside, plan_.switching.selection->resolved_request(true)));
    }
    std::erase_if(proof_.files, [](const ProvedFile& one) { return one.code.empty() && one.is_sound; });
  }

  const Plan& plan_;
  const Outputs& outputs_;
  const Home& home_;
  const fs::path& scripts_;
  std::vector<Output> hosts_only_;
  Proof proof_;
};

}  // namespace

Proof prove(const Plan& plan, const Outputs& outputs, const Journal& journal, const Home& home,
            const fs::path& scripts) {
  return Prover(plan, outputs, home, scripts).run(journal);
}

}  // namespace cudaenv::build
