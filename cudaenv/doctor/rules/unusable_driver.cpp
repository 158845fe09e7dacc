#include "doctor/rules/unusable_driver.hpp"

namespace cudaenv::doctor {
namespace {

using machine::Container;
constexpr const char* unusable = "driver-not-usable";
constexpr const char* read_kernel_log = "sudo dmesg | grep NVRM";

/// Empty for a kind of container whose way of passing GPUs is unknown.
Remedy start_with_gpus(Container container) {
  const std::map<Container, std::string> commands{
      {Container::docker, "docker run --gpus all IMAGE"},
      {Container::podman, "podman run --device nvidia.com/gpu=all IMAGE"},
      {Container::apptainer, "apptainer run --nv IMAGE"},
      {Container::singularity, "singularity run --nv IMAGE"},
      {Container::kubernetes, "kubectl set resources deployment/NAME --limits=nvidia.com/gpu=1"}};
  return Remedy::by_hand(commands.contains(container) ? commands.at(container) : "");
}

void report_no_module(const Facts& facts, Evidence evidence, Reporter& report) {
  const DriverFiles& files = facts.driver_files;
  evidence.add(facts.driver.cards[0].string() + " is an NVIDIA GPU");
  const auto because = [&](const std::string& reason, const std::string& commands) -> Finding& {
    return report(error, unusable, "The GPU has no NVIDIA kernel module: " + reason, evidence,
                  Remedy::by_hand(commands));
  };
  if (!files.has_module_file && (files.has_dkms_source || !files.built_for_kernel.empty())) {
    if (!files.built_for_kernel.empty()) evidence.add("there is one for kernel " + files.built_for_kernel);
    because(fmt::format("it was not built for this kernel, {}. That takes the kernel's headers",
                        files.kernel_release),
            files.has_dkms_source ? "sudo dkms autoinstall && sudo modprobe nvidia" : "");
  } else if (files.has_nouveau) {
    because("nouveau holds it. Install NVIDIA's driver and reboot", "").next = read_kernel_log;
  } else if (!files.has_module_file) {
    because("the driver is not installed. Install it with the system's package manager", "");
  } else if (files.has_secure_boot) {
    because("Secure Boot refuses it until its key is enrolled with mokutil", "").next =
        "sudo modprobe nvidia";
  } else {
    because("it is installed, but not loaded", "sudo modprobe nvidia");
  }
}

void report_absent_driver(const Facts& facts, Reporter& report) {
  const DriverFacts& driver = facts.driver;
  const std::string kernel = driver.is_jetson ? "Jetson's" : driver.kernel_version;
  const bool has_module = !kernel.empty();
  const std::string library = driver.library().string();
  const Evidence evidence{has_module ? "the kernel module is " + kernel : "no /sys/module/nvidia",
                          library.empty() ? "the loader finds no libcuda.so.1" : library + " finds no GPU"};
  const auto stray = facts.stray_copies.find("libcuda.so.1");
  if (library.empty() && driver.in_kernel() && stray != facts.stray_copies.end()) {
    Finding& finding = report(
        error, "library-not-on-path", "The driver's libraries are here, but not where the loader looks",
        {evidence.lines, stray->second[0] / "libcuda.so.1"}, add_library_folders(facts, {stray->second[0]}));
    finding.subjects = {"libcuda.so.1", "libcuda.so", "libnvidia-ml.so", "libnvidia-ml.so.1"};
    finding.looks_like = unusable;
  } else if (driver.in_container() &&
             (has_module || !driver.cards.empty() || facts.environment.has("NVIDIA_VISIBLE_DEVICES"))) {
    report(
        has_module ? warning : note, unusable,
        "This container was started without GPUs. Builds need none; a run fails with error 35, which blames "
        "the driver's age",
        evidence, start_with_gpus(driver.container))
        .incidental = !has_module;
  } else if (has_module) {
    report(error, unusable, "The driver's kernel module is loaded, but its libraries are not installed",
           evidence);
  } else if (driver.cards.empty()) {
    const std::string hint = driver.in_container() ? "; a container must be started with its GPUs" : "";
    report(note, unusable,
           "There is no NVIDIA GPU or driver here. Builds need none, but nothing will run on a GPU" + hint,
           evidence)
        .incidental = true;
  } else {
    report_no_module(facts, evidence, report);
  }
}

void report_closed_device(const Facts& facts, const Evidence& evidence, Reporter& report) {
  const DriverFacts& driver = facts.driver;
  const std::string& group = facts.driver_files.device_group;
  const Evidence all{evidence.lines, driver.device_file};
  if (!facts.driver_files.is_device_withdrawn) {
    const std::string& user = facts.environment.get("USER");
    const Remedy join_group{
        {{Action::Kind::by_hand, {"sudo", "usermod", "-aG", group, user.empty() ? "USER" : user}}}};
    report(
        error, unusable,
        fmt::format("This user may not open {}{}", driver.device_file,
                    group.empty() ? ", which only its owner may"
                                  : ". Join the group " + group + ", and log in again"),
        all,
        group.empty() ? as_owner_of(facts, {}, {"chmod", "a+rw", driver.device_file.string()}) : join_group);
  } else if (driver.in_container()) {
    report(
        error, unusable,
        "This container has lost its GPU, as happens when systemd reloads on the host. Restart it; passing "
        "the GPUs by CDI keeps that from happening again",
        all, Remedy::by_hand(driver.container == Container::docker ? "docker restart CONTAINER" : ""));
  } else {
    report(error, unusable,
           "This process's control group has no GPU; on a cluster, ask the scheduler for one", all,
           Remedy::by_hand(includes(facts.programs, "srun") ? "srun --gpus=1 --pty bash" : ""));
  }
}

void report_no_visible_device(const Facts& facts, const Evidence& evidence, Reporter& report) {
  const DriverFacts& driver = facts.driver;
  if (driver.visible_devices) {
    const bool deliberate = is_one_of(*driver.visible_devices, {"", "-1"});
    const std::string name = "CUDA_VISIBLE_DEVICES";
    report(deliberate ? note : error, "env-var-mistake",
           name + (deliberate ? " hides every GPU" : " names no GPU that exists"), origin_of(facts, name),
           replace_value(facts, name, ""))
        .subjects = {name};
  } else if (driver.in_container()) {
    report(error, unusable, "The driver works, but this container was given no GPU", evidence,
           start_with_gpus(driver.container));
  } else {
    report(error, unusable,
           "The driver works, but this process is given no GPU; on a cluster, ask the scheduler for one",
           evidence, Remedy::by_hand(includes(facts.programs, "srun") ? "srun --gpus=1 --pty bash" : ""))
        .next = "nvidia-smi -L";
  }
}

}  // namespace

void report_unusable_driver(const Facts& facts, bool is_out_of_step, Reporter& report) {
  namespace answer = machine::cuda_error;
  const DriverFacts& driver = facts.driver;
  if (driver.copies.empty()) return report_absent_driver(facts, report);
  const std::string library = facts.real(driver.library()).string();
  Evidence evidence{fmt::format("{} answers {}", library, driver.status)};
  if (!driver.failure.empty()) {
    report(error, unusable, "The driver's library " + driver.failure, library).next = read_kernel_log;
  } else if (is_out_of_step) {
    report(error, unusable,
           "The driver's libraries and its loaded kernel module are out of step, as after an upgrade",
           {evidence.lines, "the kernel module is " + driver.kernel_version,
            fmt::format("NVML answers {}", driver.nvml_status)},
           Remedy::by_hand("sudo reboot"));
  } else if (driver.status == 0) {
    return;
  } else if (!driver.may_use_device || facts.driver_files.is_device_withdrawn) {
    report_closed_device(facts, evidence, report);
  } else if (driver.status == answer::no_device) {
    driver.in_kernel() || driver.visible_devices ? report_no_visible_device(facts, evidence, report)
                                                 : report_absent_driver(facts, report);
  } else if (driver.status == answer::system_not_ready) {
    report(error, unusable, "These GPUs need the fabric manager, of the driver's own version", evidence,
           Remedy::by_hand("sudo systemctl restart nvidia-fabricmanager"));
  } else if (driver.status != answer::unknown) {
    report(error, unusable, fmt::format("The driver will not start: error {}", driver.status), evidence)
        .next = read_kernel_log;
  } else {
    if (!facts.driver_files.has_uvm_device) evidence.add("no /dev/nvidia-uvm");
    const bool is_loaded = facts.driver_files.has_uvm_module;
    report(error, unusable,
           fmt::format("The driver will not start, and its nvidia_uvm module is {}",
                       is_loaded ? "probably stuck, as after a suspend" : "not loaded"),
           evidence,
           Remedy::by_hand(is_loaded ? "sudo rmmod nvidia_uvm" : "") +
               Remedy::by_hand("sudo nvidia-modprobe -c 0 -u"));
  }
}

}  // namespace cudaenv::doctor
