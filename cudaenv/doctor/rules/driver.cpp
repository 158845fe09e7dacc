// Which libcuda is loaded, whether it works, and whether it is new enough.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::doctor {
namespace {

using namespace machine::cuda_error;
constexpr int nvml_version_mismatch = 18;

bool is_stub(const fs::path& library) { return name_of(real_path(library).parent_path()) == "stubs"; }

/// The library of the kernel's own driver, beside a winner that is not.
fs::path hosts_library_beside(const machine::DriverFacts& driver) {
  return first_existing(driver.library().parent_path(), {"libcuda.so." + driver.kernel_version});
}

/// Whether the loader finds the library of the kernel's own driver anywhere.
bool finds_hosts_library(const machine::DriverFacts& driver) {
  const Version kernel = Version::leading(driver.kernel_version);
  return std::ranges::any_of(
      driver.copies, [&](const loader::LibraryHit& copy) { return machine::driver_of(copy.path) == kernel; });
}

/// Whether the winner was put over a driver that is whole, as a forward-compatibility library is. Such a
/// library may sit anywhere. After an upgrade without a reboot, none of the old driver's libraries is left.
bool is_compat(const machine::DriverFacts& driver) {
  const Version kernel = Version::leading(driver.kernel_version);
  const Version own = machine::driver_of(driver.library());
  if (contains(name_of(real_path(driver.library()).parent_path()), "compat")) return true;
  if (kernel.empty() || own <= kernel || driver.nvml_status == nvml_version_mismatch) return false;
  return driver.status == 0 || !hosts_library_beside(driver).empty() ||
         driver.nvml_version == driver.kernel_version || finds_hosts_library(driver);
}

/// Stops the loader from finding this copy.
std::string demote(const Facts& facts, const loader::LibraryHit& hit, Strings& evidence) {
  const fs::path folder = hit.path.parent_path();
  append(evidence, origin_of(facts, hit));
  if (hit.rule == loader::Rule::ld_library_path) return drop_folders(facts, "LD_LIBRARY_PATH", {folder});
  if (const fs::path hosts = hosts_library_beside(facts.driver); !hosts.empty())
    return as_owner_of(folder, {"ln", "-sfn", name_of(hosts), hit.path.string()});
  if (facts.driver.copies.size() > 1)
    return put_first(facts, "LD_LIBRARY_PATH", facts.driver.copies.back().path.parent_path());
  for (const fs::path& file : expand("/etc/ld.so.conf.d", "*.conf")) {
    if (words(read_or_empty(file)) == Strings{folder.string()})
      return fmt::format("{} && {}", as_owner_of("/etc", {"mv", file.string(), file.string() + ".off"}),
                         as_owner_of("/etc", {"/sbin/ldconfig"}));
  }
  return {};
}

std::optional<Finding> wrong_library(const Facts& facts) {
  const machine::DriverFacts& driver = facts.driver;
  if (driver.copies.empty()) return std::nullopt;
  const loader::LibraryHit& winner = driver.copies[0];
  const Version kernel = Version::leading(driver.kernel_version);
  const Version own = machine::driver_of(winner.path);
  const bool differs = !own.empty() && !kernel.empty() && own != kernel;
  Finding finding{.code = "wrong-libcuda", .evidence = {real_path(winner.path).string()}};
  if (driver.status == stub_library || is_stub(winner.path)) {
    finding.message =
        fmt::format("{} is a stub for linking, not a driver, so every CUDA call fails", winner.path);
  } else if (!driver.wsl_folder.empty()) {
    if (same_file(winner.path, driver.wsl_folder / "libcuda.so.1")) return std::nullopt;
    finding.code = "wsl-libcuda";
    finding.message = fmt::format(
        "{} is a Linux driver's, and hides the one that Windows supplies in {}. Uninstall the Linux driver's "
        "packages for good",
        winner.path, driver.wsl_folder);
  } else if (is_compat(driver) && (driver.is_refused() || (differs && own < kernel))) {
    finding.message = fmt::format(
        "{} is a compat library, and outranks the host's own. It works only over an older driver, on data "
        "centre GPUs",
        winner.path);
  } else if (differs && !is_compat(driver) && finds_hosts_library(driver)) {
    finding.message =
        fmt::format("{} is left over from driver {}, and hides the library of {}", winner.path, own, kernel);
  } else {
    return std::nullopt;
  }
  finding.fix = demote(facts, winner, finding.evidence);
  if (finding.code == "wsl-libcuda") finding.fix = put_first(facts, "LD_LIBRARY_PATH", driver.wsl_folder);
  return finding;
}

/// Numba, Triton and others open the name that has no version.
void check_unversioned_name(const Facts& facts, Findings& findings) {
  const machine::DriverFacts& driver = facts.driver;
  const fs::path unversioned = loader::LibrarySearch(facts.environment).find("libcuda.so");
  const fs::path folder = unversioned.parent_path();
  const Paths listed = facts.environment.folders("LD_LIBRARY_PATH");
  if (is_stub(unversioned) &&
      std::ranges::any_of(listed, [&](const fs::path& one) { return same_file(one, folder); })) {
    findings.push_back({"wrong-libcuda", driver.present() ? Severity::error : Severity::warning,
                        fmt::format("{} is a stub for linking, and programs that open libcuda.so get it as "
                                    "their driver. Stubs belong on LIBRARY_PATH",
                                    unversioned),
                        origin_of(facts, "LD_LIBRARY_PATH", folder.string()),
                        drop_folders(facts, "LD_LIBRARY_PATH", {folder})});
  } else if (unversioned.empty() && is_file(driver.wsl_folder / "libcuda.so")) {
    findings.push_back({"wsl-libcuda",
                        Severity::note,
                        "Programs that open the driver as libcuda.so will not find it, since WSL's folder is "
                        "not searched for that name",
                        {(driver.wsl_folder / "libcuda.so").string()},
                        put_first(facts, "LD_LIBRARY_PATH", driver.wsl_folder)});
  }
}

Finding unusable(std::string message, Strings evidence, std::string fix,
                 Severity severity = Severity::error) {
  return {"driver-not-usable", severity, std::move(message), std::move(evidence), std::move(fix)};
}

/// Empty for a kind of container whose way of passing GPUs is unknown.
std::string start_with_gpus(machine::Container container) {
  switch (container) {
    case machine::Container::docker:
      return "docker run --gpus all IMAGE";
    case machine::Container::podman:
      return "podman run --device nvidia.com/gpu=all IMAGE";
    case machine::Container::apptainer:
      return "apptainer run --nv IMAGE";
    case machine::Container::singularity:
      return "singularity run --nv IMAGE";
    case machine::Container::kubernetes:
      return "kubectl set resources deployment/NAME --limits=nvidia.com/gpu=1";
    case machine::Container::none:
    case machine::Container::other:
      break;
  }
  return {};
}

Finding absent_driver(const Facts& facts) {
  const machine::DriverFacts& driver = facts.driver;
  const bool has_module = !driver.kernel_version.empty() || driver.is_jetson;
  Strings evidence{has_module
                       ? "the kernel module is " + (driver.is_jetson ? "Jetson's" : driver.kernel_version)
                       : "no /sys/module/nvidia",
                   driver.copies.empty() ? "the loader finds no libcuda.so.1"
                                         : fmt::format("{} finds no GPU", driver.library())};
  if (driver.in_container() &&
      (has_module || !driver.cards.empty() || facts.environment.has("NVIDIA_VISIBLE_DEVICES"))) {
    return unusable(
        "This container was started without GPUs. Builds work; a run fails with error 35, which blames the "
        "driver's age",
        evidence, start_with_gpus(driver.container), has_module ? Severity::warning : Severity::note);
  }
  if (has_module)
    return unusable("The driver's kernel module is loaded, but its libraries are not installed", evidence,
                    "");
  if (driver.cards.empty()) {
    return unusable(
        fmt::format("There is no NVIDIA GPU or driver here. Builds work, but nothing will run on a GPU{}",
                    driver.in_container() ? "; a container must be started with its GPUs" : ""),
        evidence, "", Severity::note);
  }
  evidence.push_back(fmt::format("{} is an NVIDIA GPU", driver.cards[0]));
  const char* reason =
      is_folder("/sys/module/nouveau")
          ? "nouveau holds it. Install NVIDIA's driver and reboot"
          : "the driver is not installed, was not rebuilt for this kernel, or is refused by Secure Boot";
  return unusable(fmt::format("The GPU has no NVIDIA kernel module: {}", reason), evidence,
                  "sudo modprobe nvidia");
}

Finding no_visible_device(const Facts& facts, const Strings& evidence) {
  const std::optional<std::string> visible = facts.environment.find("CUDA_VISIBLE_DEVICES");
  if (!visible) {
    return facts.driver.in_container() ? unusable("The driver works, but this container was given no GPU",
                                                  evidence, start_with_gpus(facts.driver.container))
                                       : unusable(
                                             "The driver works, but this process is given no GPU; on a "
                                             "cluster, ask the scheduler for one",
                                             evidence, "nvidia-smi -L");
  }
  const bool deliberate = is_one_of(*visible, {"", "-1"});
  return {
      "env-var-mistake", deliberate ? Severity::note : Severity::error,
      deliberate ? "CUDA_VISIBLE_DEVICES hides every GPU" : "CUDA_VISIBLE_DEVICES names no GPU that exists",
      origin_of(facts, "CUDA_VISIBLE_DEVICES"), set_variable(facts, "CUDA_VISIBLE_DEVICES", "")};
}

std::optional<Finding> unusable_driver(const Facts& facts) {
  const machine::DriverFacts& driver = facts.driver;
  if (driver.copies.empty()) return absent_driver(facts);
  const fs::path library = real_path(driver.library());
  if (!driver.failure.empty())
    return unusable(fmt::format("The driver's library {}", driver.failure), {library.string()},
                    "sudo dmesg | grep NVRM");
  const Version own = machine::driver_of(library);
  const bool differs = !own.empty() && !driver.kernel_version.empty() && !is_compat(driver) &&
                       own != Version::leading(driver.kernel_version);
  Strings evidence{fmt::format("{} answers {}", library, driver.status)};
  if (differs || driver.nvml_status == nvml_version_mismatch || driver.is_refused()) {
    append(evidence, {"the kernel module is " + driver.kernel_version,
                      fmt::format("NVML answers {}", driver.nvml_status)});
    return unusable(
        "The driver's libraries and its loaded kernel module are out of step, as after an upgrade", evidence,
        "sudo reboot");
  }
  if (driver.status == 0) return std::nullopt;
  if (!driver.in_kernel() && driver.status == no_device && !facts.environment.has("CUDA_VISIBLE_DEVICES"))
    return absent_driver(facts);
  if (driver.status == no_device) return no_visible_device(facts, evidence);
  if (driver.status == system_not_ready)
    return unusable("These GPUs need the fabric manager, of the driver's own version", evidence,
                    "sudo systemctl restart nvidia-fabricmanager");
  if (driver.status != machine::cuda_error::unknown)
    return unusable(fmt::format("The driver will not start: error {}", driver.status), evidence,
                    "sudo dmesg | grep NVRM");
  const bool has_uvm = is_folder("/sys/module/nvidia_uvm");
  if (!is_present("/dev/nvidia-uvm")) evidence.emplace_back("no /dev/nvidia-uvm");
  return unusable(fmt::format("The driver will not start, and its nvidia_uvm module is {}",
                              has_uvm ? "probably stuck, as after a suspend" : "not loaded"),
                  evidence,
                  fmt::format("{}sudo nvidia-modprobe -c 0 -u", has_uvm ? "sudo rmmod nvidia_uvm && " : ""));
}

Finding too_old(const Facts& facts, const std::string& subject, const Version& release,
                const fs::path& file) {
  const std::string oldest = compat::oldest_driver_for({release[0], release[1]});
  return {.code = "driver-too-old",
          .message =
              fmt::format("The {} is too old for {}{}. Upgrade the driver, or go back to a CUDA that it runs",
                          facts.driver.describe(), subject, oldest.empty() ? "" : ", which needs " + oldest),
          .evidence = {facts.driver.kernel_version.empty() ? facts.driver.library().string()
                                                           : "/sys/module/nvidia/version",
                       file.string()},
          .leads_to = {"framework-without-gpu", "cuda-major-missing", "unversioned-so-missing"}};
}

void check_age(const Facts& facts, Findings& findings) {
  const machine::DriverFacts& driver = facts.driver;
  Version newest;
  for (const Version& release : compat::known_releases())
    newest = driver.fit(release) == compat::DriverFit::fits ? release : newest;
  for (const Import& one : facts.imports) {
    const python::Framework& framework = one.framework;
    if (framework.cuda.empty() || driver.fit(framework.cuda) != compat::DriverFit::too_old) continue;
    findings.push_back(too_old(facts, framework.describe(), framework.cuda, framework.folder));
    // These two publish builds for several CUDA releases that an installer can be asked for.
    if (is_one_of(framework.name, {"torch", "cupy"}) && newest[0] >= 11)
      findings.back().fix = install_build(facts, framework, newest);
  }
  if (!facts.toolkit) return;
  const Version& release = facts.toolkit->release;
  if (driver.fit(release) == compat::DriverFit::too_old) {
    Finding finding = too_old(facts, describe(*facts.toolkit), release, facts.toolkit_home);
    const Import* own = facts.gpu_framework();
    if (own != nullptr && own->framework.cuda[0] != release[0])
      finding.severity = once_compiled(facts, Severity::error);
    finding.leads_to.clear();
    finding.fix = switch_or_install(
        facts,
        [&](const toolkit::Install& other) { return driver.fit(other.release) == compat::DriverFit::fits; },
        newest);
    findings.push_back(std::move(finding));
  } else if (!driver.supported.empty() && driver.supported != release) {
    findings.push_back(
        {"smi-is-not-toolkit",
         Severity::note,
         fmt::format(
             "nvidia-smi says CUDA {}, the newest that the driver supports, and the toolkit is {}. They need "
             "not match{}",
             driver.supported, release,
             driver.supported < release ? ", but build for your GPU's own architecture, not PTX" : ""),
         {driver.library().string(), facts.toolkit_home.string()}});
  }
}

}  // namespace

void check_driver(const Facts& facts, Findings& findings) {
  if (auto wrong = wrong_library(facts)) return findings.push_back(std::move(*wrong));
  check_unversioned_name(facts, findings);
  if (auto unusable = unusable_driver(facts)) findings.push_back(std::move(*unusable));
  if (facts.driver.present()) check_age(facts, findings);
}

}  // namespace cudaenv::doctor
