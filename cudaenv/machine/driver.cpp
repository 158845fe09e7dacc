#include "machine/driver.hpp"

#include <unistd.h>

#include "loader/loader_cache.hpp"
#include "machine/probe_call.hpp"

namespace cudaenv::machine {
namespace {

std::string kernel_driver_version() {
  const std::string version = driver_version_in(read_or_empty("/sys/module/nvidia/version", 4096));
  return version.empty() ? driver_version_in(read_or_empty("/proc/driver/nvidia/version", 4096)) : version;
}

Paths nvidia_cards() {
  Paths cards;
  for (const fs::path& device : expand("/sys/bus/pci/devices", "*")) {
    if (read_or_empty(device / "vendor", 6) != "0x10de" || read_or_empty(device / "class", 4) != "0x03")
      continue;
    const bool is_passed_to_guest = name_of(link_target(device / "driver")) == "vfio-pci";
    if (!is_passed_to_guest) cards.push_back(device);
  }
  return cards;
}

bool may_open(const fs::path& device) { return ::access(device.c_str(), R_OK | W_OK) == 0; }

/// /dev/nvidiactl proves nothing, since libcuda makes it for root even with no driver. Jetson has /dev/nvmap.
fs::path gpu_device_file() {
  Paths files = expand("/dev", "nvmap");
  append(files, expand("/dev", "nvidia[0-9]*"));
  std::stable_partition(files.begin(), files.end(), may_open);
  return files.empty() ? fs::path() : files[0];
}

fs::path find_wsl_folder() {
  Paths folders = loader::configured_library_folders("/etc/ld.so.conf.d/ld.wsl.conf");
  folders.emplace_back("/usr/lib/wsl/lib");
  for (const fs::path& folder : folders) {
    if (is_file(folder / "libcuda.so.1")) return folder;
  }
  return {};
}

/// An image may carry the marks of the tool that built it, so the variables of the running one come first.
Container container_of(const Environment& environment) {
  if (environment.has("APPTAINER_CONTAINER")) return Container::apptainer;
  if (environment.has("SINGULARITY_CONTAINER")) return Container::singularity;
  if (environment.has("KUBERNETES_SERVICE_HOST")) return Container::kubernetes;
  if (environment.get("container") == "podman" || is_present("/run/.containerenv")) return Container::podman;
  if (is_present("/.singularity.d")) return Container::apptainer;
  if (environment.get("container") == "docker" || is_present("/.dockerenv")) return Container::docker;
  return environment.has("container") ? Container::other : Container::none;
}

}  // namespace

Version driver_of(const fs::path& library) {
  const Version version = Version::leading(after(name_of(real_path(library)), ".so."));
  return version[0] > 100 ? version : Version();
}

std::string driver_version_in(std::string_view text) {
  for (const std::string& word : words(before(text, "\n"))) {
    if (Version::parse(word).value_or(Version()).size() >= 2) return word;
  }
  return {};
}

DriverFacts DriverFacts::from_files(const Environment& environment, const loader::LibrarySearch& search) {
  DriverFacts driver{.copies = search.copies("libcuda.so.1"),
                     .device_file = gpu_device_file(),
                     .wsl_folder = find_wsl_folder(),
                     .is_jetson = is_file("/etc/nv_tegra_release"),
                     .container = container_of(environment),
                     .visible_devices = environment.find("CUDA_VISIBLE_DEVICES")};
  // A preloaded copy answers to the soname, whatever its file is called.
  for (const std::string& name : loader::preloaded_names(environment)) {
    if (!name.starts_with('/') || !name_of(name).starts_with("libcuda.so") || !is_file(name)) continue;
    std::erase_if(driver.copies, [&](const loader::LibraryHit& copy) { return same_file(copy.path, name); });
    driver.copies.insert(driver.copies.begin(), {name, loader::Rule::preload});
    break;
  }
  if (!driver.is_jetson) driver.kernel_version = kernel_driver_version();
  driver.may_use_device = driver.device_file.empty() || may_open(driver.device_file);
  if (driver.kernel_version.empty()) driver.cards = nvidia_cards();
  return driver;
}

void DriverFacts::take_answer(const Outcome& outcome, bool with_devices) {
  const Answers answers(outcome.out);
  started = with_devices;
  status = static_cast<int>(answers.number("status"));
  supported =
      status == cuda_error::stub_library ? Version() : Version::from_cuda_code(answers.number("code"));
  if (!outcome.succeeded())
    failure = answers.text("error").empty() ? outcome.failure() : "will not load: " + answers.text("error");
  const Strings names = answers.all("device");
  const Strings capabilities = answers.all("capability");
  for (std::size_t i = 0; i < std::min(names.size(), capabilities.size()); ++i)
    gpus.push_back({names[i], static_cast<int>(parse_number(capabilities[i]).value_or(0))});
}

compat::DriverFit DriverFacts::fit(const Version& release) const {
  if (release.empty()) return compat::DriverFit::unknown;
  if (!supported.empty() && !is_refused()) return compat::fit_of_supported(supported, release);
  if (kernel_version.empty()) return compat::DriverFit::unknown;
  // A framework that takes any minor is judged by the major's first release.
  return compat::fit_of_driver(Version::leading(kernel_version), {release[0], release[1]});
}

Version DriverFacts::version() const {
  return kernel_version.empty() && !gpus.empty() ? driver_of(library()) : Version::leading(kernel_version);
}

std::string DriverFacts::describe() const {
  const std::string& version = kernel_version.empty() ? nvml_version : kernel_version;
  return fmt::format("driver{}{}{}", version.empty() ? "" : " ", version,
                     supported.empty() ? "" : fmt::format(" (up to CUDA {})", supported));
}

compat::Gpus gpus_of_machine(const DriverFacts& driver) {
  if (!driver.gpus.empty()) return driver.gpus;
  compat::Gpus gpus;
  for (const fs::path& file : expand("/proc/driver/nvidia/gpus", "*/information")) {
    const std::string text = read_or_empty(file, 4096);
    if (const auto gpu = compat::gpu_named(trim(before(after(text, "Model:"), "\n")))) gpus.push_back(*gpu);
  }
  return gpus;
}

DriverFacts ask_driver(const Environment& environment, DriverQuestion question) {
  const loader::LibrarySearch search(environment.without_relative_entries());
  DriverFacts driver = DriverFacts::from_files(environment, search);
  const auto ask = [&](const Strings& words) {
    Job job{.command = {helper_program("cudaenv-probe").string()},
            .environment = environment,
            .time_limit = time_limit_in(environment)};
    append(job.command, words);
    return job;
  };
  const bool with_devices = question != DriverQuestion::version;
  const bool is_kernels_own = !driver.kernel_version.empty() &&
                              driver_of(driver.library()) == Version::leading(driver.kernel_version);
  const bool asks_libcuda = !driver.copies.empty() && (with_devices || !is_kernels_own);
  if (question == DriverQuestion::devices_and_nvml) driver.nvml_library = search.find("libnvidia-ml.so.1");

  const Strings call = with_devices ? Strings{"driver", "devices"} : Strings{"driver"};
  const std::vector<Outcome> outcomes =
      run_all({asks_libcuda ? ask(call) : Job(), driver.nvml_library.empty() ? Job() : ask({"nvml"})});
  if (asks_libcuda) driver.take_answer(outcomes.front(), with_devices);
  if (!driver.nvml_library.empty()) {
    const Answers nvml(outcomes.back().out);
    driver.nvml_status = static_cast<int>(nvml.number("status"));
    driver.nvml_version = nvml.text("version");
  }
  return driver;
}

compat::Gpus distinct_gpus_of_machine(const DriverFacts& driver, const Environment& environment) {
  compat::Gpus gpus = gpus_of_machine(driver);
  if (gpus.empty() && !driver.library().empty()) gpus = ask_driver(environment, DriverQuestion::devices).gpus;
  std::ranges::stable_sort(gpus, {}, &compat::Gpu::capability);
  compat::Gpus distinct;
  std::ranges::unique_copy(gpus, std::back_inserter(distinct), {}, &compat::Gpu::capability);
  return distinct;
}

}  // namespace cudaenv::machine
