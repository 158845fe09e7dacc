#include "doctor/gather/gather.hpp"

namespace cudaenv::doctor {

void gather_driver(Facts& facts) {
  facts.driver = ask_driver(facts.environment, machine::DriverQuestion::devices_and_nvml);
  const DriverFacts& driver = facts.driver;
  if (facts.gpus.empty()) facts.gpus = gpus_of_machine(driver);
  const fs::path folder = driver.library().parent_path();
  const auto is_kernels = [&](const LibraryHit& copy) {
    return machine::driver_of(copy.path) == Version::leading(driver.kernel_version);
  };
  DriverFiles& files = facts.driver_files;
  files = {.winners_driver = machine::driver_of(driver.library()),
           .finds_kernels = std::ranges::any_of(driver.copies, is_kernels),
           .kernels_beside = first_existing(folder, {"libcuda.so." + driver.kernel_version}),
           .unversioned = loader::LibrarySearch(facts.environment).find("libcuda.so"),
           .wsls_wins = same_file(driver.library(), driver.wsl_folder / "libcuda.so.1"),
           .wsl_has_unversioned = !expand(driver.wsl_folder, "libcuda.so").empty(),
           .has_nouveau = is_folder("/sys/module/nouveau"),
           .has_uvm_module = is_folder("/sys/module/nvidia_uvm"),
           .has_uvm_device = is_present("/dev/nvidia-uvm")};
  for (const fs::path& file : expand("/etc/ld.so.conf.d", "*.conf")) {
    if (files.loader_file.empty() && words(read_or_empty(file)) == Strings{folder.string()})
      files.loader_file = file;
  }
  for (const fs::path& path : Paths{driver.library(), folder, files.unversioned, "/etc"})
    look_at(facts, path);
}

}  // namespace cudaenv::doctor
