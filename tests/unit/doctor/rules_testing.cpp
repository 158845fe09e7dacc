#include "doctor/rules_testing.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <atomic>
#include <csignal>
#include <future>

namespace cudaenv::doctor {
namespace {

std::atomic<int> refused_call = -1;

void note_refused_call(int /*signal*/, siginfo_t* details, void* /*context*/) {
  refused_call = details->si_syscall;
}

/// For this thread alone. False where there is no seccomp, as under qemu.
bool refuse_io_calls() {
  // Not pipe2, by which the sanitizers test whether memory can be read.
  std::vector<unsigned> calls{SYS_openat,    SYS_newfstatat, SYS_statx,  SYS_readlinkat,
                              SYS_faccessat, SYS_getcwd,     SYS_execve, SYS_socket};
#ifdef SYS_open
  append(calls, {SYS_open, SYS_stat, SYS_lstat, SYS_readlink, SYS_access});
#endif
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : calls)
    append(steps,
           {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)});
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace

KnownInstall toolkit_of(const Version& release) {
  const fs::path root = "/no/cuda-" + release.string();
  const Install toolkit{.name = "system-" + release.string(),
                        .root = root,
                        .release = release,
                        .components = {{"nvcc", release}},
                        .math_headers = true,
                        .standard = true,
                        .max_gcc = 13};
  return {
      toolkit, {"libcudart.so." + compat::soname_suffix("cudart", release)}, {}, root / "bin/ptxas", true};
}

Import import_of(const std::string& name, const Version& cuda) {
  Import one{*std::ranges::find(python::known_frameworks(), name, &Framework::name)};
  one.framework.folder = "/no/site/" + name;
  one.framework.cuda = cuda;
  return one;
}

void put_on_path(Facts& facts, const Install& toolkit) {
  const fs::path bin = toolkit.root / "bin";
  facts.environment.set("PATH", bin.string());
  facts.paths[bin] = {.real = bin, .is_folder = true, .has_nvcc = true};
  facts.compilers = {{bin / "nvcc", toolkit}};
  facts.toolkit = toolkit;
  facts.toolkit_home = toolkit.root;
}

void set_library_path(Facts& facts, const fs::path& folder) {
  facts.environment.set("LD_LIBRARY_PATH", folder.string());
  facts.paths[folder] = {.real = folder, .is_folder = true};
}

Facts sound_facts() {
  Facts facts{.places = {.home = "/no/home"}, .program = "/no/bin/cudaenv", .has_hook = true};
  facts.gpus = {{"RTX 3090", 86}};
  facts.driver = {.kernel_version = "570.86.10",
                  .copies = {{"/no/driver/libcuda.so.1", Rule::cache}},
                  .supported = {12, 8},
                  .gpus = facts.gpus};
  facts.driver_files = {.winners_driver = {570, 86, 10}, .finds_kernels = true};
  facts.installs = {toolkit_of({12, 8}), toolkit_of({11, 8})};
  put_on_path(facts, facts.installs[0]);
  facts.host_compiler = HostCompiler{.path = "/no/bin/g++", .version = 12};
  facts.python = Python{.interpreter = "/no/python", .prefix = "/no"};
  facts.imports = {import_of("torch", {12, 8})};
  return facts;
}

void without_io(const std::function<void()>& action) {
  struct sigaction handler {};
  handler.sa_sigaction = note_refused_call;
  handler.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSYS, &handler, nullptr);
  refused_call = -1;
  const auto guarded = [&] {
    const bool is_guarded = refuse_io_calls();
    action();
    return is_guarded;
  };
  const bool was_guarded = std::async(std::launch::async, guarded).get();
  WARN(was_guarded);
  CHECK_MESSAGE(refused_call == -1, "a rule made this system call; gather/ must look that up");
}

std::string summary_of(const Findings& findings) {
  Strings lines;
  for (const Finding& finding : findings) {
    CHECK_FALSE(finding.message.empty());
    CHECK_FALSE(finding.evidence.empty());
    lines.push_back(fmt::format("{} {}: {}", to_string(finding.severity), finding.code, finding.fix));
  }
  return join(lines, " | ");
}

void check_cases(std::initializer_list<RuleCase> cases) {
  for (const RuleCase& one : cases) {
    INFO(std::string(one.name));
    Facts facts = sound_facts();
    one.change(facts);
    Findings findings;
    without_io([&] { findings = diagnose(facts); });
    CHECK(summary_of(findings) == std::string(one.findings));
  }
}

}  // namespace cudaenv::doctor
