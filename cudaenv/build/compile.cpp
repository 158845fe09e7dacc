#include "build/compile.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/process.hpp"
#include "base/writing.hpp"
#include "build/cures.hpp"
#include "build/journal.hpp"
#include "build/memory_turn.hpp"
#include "build/nvcc_targets.hpp"
#include "toolkit/host_compilers.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::build {
namespace {

constexpr long long megabyte = 1LL << 20U;
constexpr int most_attempts = 12;

bool ran_out_of_memory(const Outcome& outcome) {
  if (outcome.succeeded()) return false;
  if (outcome.code == (outcome.end == Outcome::End::signalled ? SIGKILL : 128 + SIGKILL)) return true;
  return std::ranges::any_of(
      Strings{"Killed", "signal 9", "out of memory", "memory exhausted", "allocate memory"},
      [&](const std::string& sign) { return contains(outcome.err, sign); });
}

/// One call, tried again for as long as a failure suggests another way.
class Compilation {
 public:
  Compilation(const fs::path& launcher, Strings arguments, Environment environment)
      : home_(launcher.parent_path().parent_path()),
        compiler_(read_or_empty(home_ / "bin" / (toolkit::wrapped_mark + name_of(launcher)))),
        is_nvcc_(name_of(launcher) == "nvcc"),
        plan_(CompilePlan::from(read_or_empty(home_ / toolkit::compile_plan_mark))),
        arguments_(std::move(arguments)),
        environment_(std::move(environment)) {
    if (is_folder(environment_.get(build_variable))) build_ = environment_.get(build_variable);
    // What the compiler runs must not come back here. ccache would find the launcher on PATH, and loop.
    environment_.set("CUDAENV_COMPILING", "1");
    Strings path = split(environment_.get("PATH"), ':');
    std::erase_if(path, [&](const std::string& entry) { return contains(entry, name_of(home_) + "/bin"); });
    environment_.set("PATH", join(path, ":"));
  }

  int run() {
    if (is_nvcc_ && includes(arguments_, "__cmake_determine_cuda")) return tell_cmake_the_root();
    const auto is_input = [](const std::string& word) {
      return word.starts_with('@') || (!word.starts_with('-') && (contains(word, ".") || is_file(word)));
    };
    if (std::ranges::none_of(arguments_, is_input) && !includes(arguments_, "-")) {
      arguments_.insert(arguments_.begin(), compiler_);
      become(arguments_, environment_);
    }
    // Standard input cannot be read twice, nor standard output taken back.
    if (includes(arguments_, "-") || (includes(arguments_, "-E") && !includes(arguments_, "-o")))
      become(call().arguments, environment_);

    Outcome outcome = attempt();
    for (int count = 1; !outcome.succeeded() && count < most_attempts && try_another_way(outcome); ++count)
      outcome = attempt();
    write_descriptor(STDERR_FILENO, outcome.err);
    record(outcome.succeeded());
    if (outcome.end == Outcome::End::not_started)
      throw Error("cannot run " + compiler_, "run `cudaenv build` again", Error::Kind::not_found);
    if (outcome.end == Outcome::End::stopped) return exit_failed;
    return outcome.end == Outcome::End::exited ? outcome.code : 128 + outcome.code;
  }

 private:
  /// CMake reads the toolkit's root from nvcc's `-v`, and FindCUDA then calls the nvcc that is in there.
  int tell_cmake_the_root() {
    arguments_.insert(arguments_.begin(), compiler_);
    const Outcome outcome = cudaenv::run(
        {.command = arguments_, .environment = environment_, .is_users = true, .shares_stdout = true});
    const std::string mark = "#$ TOP=";
    const std::string own = mark + std::string(before(after(outcome.err, mark), "\n"));
    write_descriptor(STDERR_FILENO, replace_all(outcome.err, own, mark + home_.string()));
    return outcome.code;
  }

  bool mentions(std::string_view part) const {
    return std::ranges::any_of(arguments_, [&](const std::string& word) { return contains(word, part); });
  }
  bool includes_torch() const { return mentions("torch/include"); }

  Call call() const {
    Call made = is_nvcc_ ? retarget(arguments_, plan_, retreat_) : Call{arguments_};
    for (std::string& word : made.arguments) {
      const std::string moved = word.starts_with("-D") ? word : with_toolkit(word, plan_.toolkit);
      if (moved == word || contains(word, plan_.toolkit.string() + '/')) continue;
      word = moved;
      add_once(made.changes,
               std::string("used the selected toolkit where the project names /usr/local/cuda"));
    }
    if (is_nvcc_) drop_missing_host_compiler(made);
    if (includes_torch() && raise_standard(made.arguments, plan_.cxx_standard))
      made.changes.push_back(
          fmt::format("compiled as C++{}, which torch's headers require", plan_.cxx_standard));
    if (!plan_.extra_headers.empty())
      append(made.arguments, {"-isystem", (home_ / plan_.extra_headers).string()});
    for (const Cure* cure : cures_) {
      std::erase_if(made.arguments, [&](const std::string& word) { return includes(cure->drops, word); });
      for (const std::string& flag : cure->flags)
        made.arguments.push_back(replace_all(replace_all(flag, "{toolkit}", home_.string()), "{headers}",
                                             (home_ / "cures").string()));
      if (cure->standard != 0 && !raise_standard(made.arguments, cure->standard) && !mentions("-std"))
        made.arguments.push_back(fmt::format("-std=c++{}", cure->standard));
      made.changes.push_back(cure->change);
    }
    if (is_nvcc_ && mentions("CMakeCUDACompilerABI.cu")) append(made.arguments, flags_that_answer_native());
    if (alone_ && is_nvcc_ && (mentions("--threads") || includes(arguments_, "-t")))
      use_one_thread(made.arguments);
    made.arguments.insert(made.arguments.begin(), compiler_);
    return made;
  }

  /// nvcc then takes the one that the switch chose.
  void drop_missing_host_compiler(Call& made) const {
    Strings& all = made.arguments;
    const auto option = std::ranges::find_if(
        all, [](const std::string& word) { return toolkit::is_ccbin(before(word, "=")); });
    if (option == all.end()) return;
    const auto last = contains(*option, "=") ? option : option + 1;
    if (last == all.end()) return;
    const std::string named(trim(last == option ? after(*option, "=") : std::string_view(*last), "\""));
    if (is_folder(named) || !environment_.find_typed_program(named).empty()) return;
    all.erase(option, last + 1);
    made.changes.push_back(
        fmt::format("gave nvcc this machine's compiler in place of {}, which it lacks", named));
  }

  Strings flags_that_answer_native() const {
    const fs::path header = home_ / "cures/native_architectures.h";  // An earlier release's view lacks it.
    if (plan_.targets.empty() || !is_file(header)) return {};
    Strings numbers;
    for (const Architecture& one : plan_.targets) add_once(numbers, std::to_string(one.capability));
    return {"-include", header.string(), "-DCUDAENV_NATIVE=" + join(numbers, "_")};
  }

  static void use_one_thread(Strings& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].starts_with("--threads=")) arguments[i] = "--threads=1";
      if (i > 0 && is_one_of(arguments[i - 1], {"--threads", "-t"})) arguments[i] = "1";
    }
  }

  Outcome attempt() {
    Job job{
        .command = call().arguments, .environment = environment_, .is_users = true, .shares_stdout = true};
    if (build_.empty()) return cudaenv::run(job);
    // A first guess, until a call of this build has shown what it takes.
    const long long guess = (includes_torch() ? 2000 : 200) * megabyte;
    MemoryTurn turn(build_, guess, alone_);
    was_held_back_ = was_held_back_ || turn.waited();
    job.should_stop = [&] { return turn.should_give_way(); };
    Outcome outcome = cudaenv::run(job);
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    MemoryTurn::record_need(build_, usage.ru_maxrss * 1024LL * 9 / 8);
    return outcome;
  }

  bool try_another_way(const Outcome& failure) {
    if (failure.end == Outcome::End::stopped || ran_out_of_memory(failure)) {
      was_held_back_ = true;
      return !std::exchange(alone_, true);
    }
    const Strings tried = call().arguments;
    for (const Cure* cure : cures_for(failure.err)) {
      if (includes(cures_, cure) ||
          (cure->features != 0 && !compat::compiles_for(plan_.release, {cure->features})))
        continue;
      cures_.push_back(cure);
      if (cure->features != 0 && (retreat_.newest_features == 0 || cure->features < retreat_.newest_features))
        retreat_.newest_features = cure->features;
    }
    if (call().arguments == tried) retreat_.to_own_floor = true;
    return call().arguments != tried;
  }

  void record(bool succeeded) const {
    // CMake's own trial compiles are no part of the result.
    const std::string here = working_folder().string();
    const bool is_trial =
        std::ranges::any_of(Strings{"CompilerId", "/CMakeTmp", "/TryCompile"},
                            [&](const std::string& sign) { return contains(here, sign) || mentions(sign); });
    if (build_.empty() || is_trial) return;
    Journal entry{.changes = succeeded ? call().changes : Strings(), .ran_nvcc = is_nvcc_ && succeeded};
    if (was_held_back_) entry.changes.emplace_back("held compiler calls back, since memory was short");
    const auto option = std::ranges::find(arguments_, "-o");
    if (succeeded && (is_nvcc_ || !includes(arguments_, "-c")))
      entry.outputs = {absolute_path(arguments_.end() - option > 1 ? option[1] : "a.out")};
    add_to_journal(build_, entry);
  }

  fs::path home_;
  std::string compiler_;
  bool is_nvcc_;
  CompilePlan plan_;
  Strings arguments_;
  Environment environment_;
  fs::path build_;  ///< Empty outside `cudaenv build`.

  std::vector<const Cure*> cures_;
  Retreat retreat_;
  bool alone_ = false;
  bool was_held_back_ = false;
};

}  // namespace

int run_compiler(const fs::path& launcher, const Strings& arguments, Environment environment) {
  return Compilation(launcher, arguments, std::move(environment)).run();
}

}  // namespace cudaenv::build
