#include "doctor/driver_facts.hpp"

#include "compat/driver.hpp"
#include "loader/loader_cache.hpp"

namespace cudaenv {
namespace {

Paths nvidia_cards() {
  Paths cards;
  for (const fs::path& device : expand("/sys/bus/pci/devices", "*")) {
    const bool is_passed_to_guest = name_of(link_target(device / "driver")) == "vfio-pci";
    if (read_or_empty(device / "vendor", 6) == "0x10de" && read_or_empty(device / "class", 4) == "0x03" &&
        !is_passed_to_guest)
      cards.push_back(device);
  }
  return cards;
}

fs::path wsl_folder() {
  Paths folders = configured_library_folders("/etc/ld.so.conf.d/ld.wsl.conf");
  folders.emplace_back("/usr/lib/wsl/lib");
  for (const fs::path& folder : folders) {
    if (is_file(folder / "libcuda.so.1")) return folder;
  }
  return {};
}

}  // namespace

DriverFit DriverFacts::fit(const Version& release) const {
  if (!supported.empty()) return fit_of_supported(supported, release);
  // A framework that takes any minor is judged by the major's first release.
  return fit_of_driver(Version::leading(kernel_version), {release[0], release[1]});
}

std::string DriverFacts::describe() const {
  const std::string& version = kernel_version.empty() ? nvml_version : kernel_version;
  return cat("driver", version.empty() ? "" : " ", version,
             supported.empty() ? "" : cat(" (up to CUDA ", supported, ')'));
}

DriverFacts gather_driver(const Trial& trial) {
  const Environment& environment = trial.environment;
  const LibrarySearch search(environment);
  DriverFacts driver{
      .kernel_version = kernel_driver_version(),
      .copies = search.copies("libcuda.so.1"),
      .unversioned = search.find("libcuda.so"),
      .nvml_library = search.find("libnvidia-ml.so.1"),
      .cards = nvidia_cards(),
      .wsl_folder = wsl_folder(),
      .in_container = !first_existing("/", {".dockerenv", "run/.containerenv", ".singularity.d"}).empty() ||
                      environment.has("KUBERNETES_SERVICE_HOST") || environment.has("container")};
  if (driver.copies.empty() && driver.nvml_library.empty()) return driver;

  const std::vector<Outcome> outcomes = run_all({trial.probe({"driver", "devices"}), trial.probe({"nvml"})});
  const Answers cuda(outcomes[0].out);
  driver.supported = Version::from_cuda_code(cuda.number("code"));
  driver.status = static_cast<int>(cuda.number("status"));
  if (!driver.copies.empty() && !outcomes[0].succeeded())
    driver.failure =
        cuda.text("error").empty() ? outcomes[0].failure() : "will not load: " + cuda.text("error");
  const Strings names = cuda.all("device");
  const Strings capabilities = cuda.all("capability");
  for (std::size_t i = 0; i < std::min(names.size(), capabilities.size()); ++i)
    driver.gpus.push_back({names[i], static_cast<int>(parse_number(capabilities[i]).value_or(0))});
  const Answers nvml(outcomes[1].out);
  driver.nvml_status = static_cast<int>(nvml.number("status"));
  driver.nvml_version = nvml.text("version");
  return driver;
}

}  // namespace cudaenv
