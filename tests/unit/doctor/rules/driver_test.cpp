#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

void put_libcuda_first(Facts& facts, const fs::path& folder, const Version& driver) {
  set_library_path(facts, folder);
  facts.driver.copies.insert(facts.driver.copies.begin(), {folder / "libcuda.so.1", Rule::ld_library_path});
  facts.driver_files.winners_driver = driver;
}

TEST_CASE("which libcuda is loaded") {
  check_cases({
      {"a stub", [](Facts& facts) { put_libcuda_first(facts, "/no/stubs", {}); },
       "error wrong-libcuda: unset LD_LIBRARY_PATH"},
      {"an older driver's library",
       [](Facts& facts) {
         put_libcuda_first(facts, "/no/old", {535, 1});
       },
       "error wrong-libcuda: unset LD_LIBRARY_PATH"},
      {"a compat library over an older driver",
       [](Facts& facts) {
         put_libcuda_first(facts, "/no/compat", {580, 1});
       },
       ""},
      {"a compat library that only ld.so.conf names",
       [](Facts& facts) {
         facts.driver.copies[0].path = "/no/compat/libcuda.so.1";
         facts.driver.status = 803;
         facts.driver_files.loader_file = "/no/c.conf";
       },
       "error wrong-libcuda: sudo mv /no/c.conf /no/c.conf.off && sudo /sbin/ldconfig"},
      {"a stub as libcuda.so",
       [](Facts& facts) {
         set_library_path(facts, "/no/stubs");
         facts.driver_files.unversioned = "/no/stubs/libcuda.so";
       },
       "error wrong-libcuda: unset LD_LIBRARY_PATH"},
      {"a Linux driver in WSL", [](Facts& facts) { facts.driver.wsl_folder = "/no/wsl"; },
       "error wsl-libcuda: export LD_LIBRARY_PATH=/no/wsl"},
      {"WSL without libcuda.so",
       [](Facts& facts) {
         facts.driver.wsl_folder = "/no/wsl";
         facts.driver_files.wsls_wins = facts.driver_files.wsl_has_unversioned = true;
       },
       "note wsl-libcuda: export LD_LIBRARY_PATH=/no/wsl"},
  });
}

TEST_CASE("whether the driver works") {
  check_cases({
      {"no GPU", [](Facts& facts) { facts.driver = {}; }, "note driver-not-usable: "},
      {"a module for another kernel",
       [](Facts& facts) {
         facts.driver = {.cards = {"/no/pci"}};
         facts.driver_files.has_dkms_source = true;
       },
       "error driver-not-usable: sudo dkms autoinstall && sudo modprobe nvidia"},
      {"device files of another group",
       [](Facts& facts) {
         facts.driver.status = 100;
         facts.driver.may_use_device = false;
         facts.driver_files.device_group = "video";
       },
       "error driver-not-usable: sudo usermod -aG video USER"},
      {"a GPU lost from a running container",
       [](Facts& facts) {
         facts.driver.status = 100;
         facts.driver.container = machine::Container::docker;
         facts.driver_files.is_device_withdrawn = true;
       },
       "error driver-not-usable: docker restart CONTAINER"},
      {"a card without a module",
       [](Facts& facts) {
         facts.driver = {.cards = {"/no/pci"}};
         facts.driver_files.has_module_file = true;
       },
       "error driver-not-usable: sudo modprobe nvidia"},
      {"a container without GPUs",
       [](Facts& facts) {
         facts.driver = {.kernel_version = "570.86.10", .container = machine::Container::docker};
       },
       "warning driver-not-usable: docker run --gpus all IMAGE"},
      {"an upgrade without a reboot", [](Facts& facts) { facts.driver.nvml_status = 18; },
       "error driver-not-usable: sudo reboot"},
      {"no fabric manager", [](Facts& facts) { facts.driver.status = 802; },
       "error driver-not-usable: sudo systemctl restart nvidia-fabricmanager"},
      {"no nvidia_uvm", [](Facts& facts) { facts.driver.status = 999; },
       "error driver-not-usable: sudo nvidia-modprobe -c 0 -u"},
      {"a device that does not exist",
       [](Facts& facts) {
         facts.driver.status = 100;
         facts.driver.visible_devices = "7";
       },
       "error env-var-mistake: unset CUDA_VISIBLE_DEVICES"},
  });
}

TEST_CASE("whether the driver is new enough") {
  check_cases({
      {"for the framework", [](Facts& facts) { facts.imports = {import_of("cupy", {13})}; },
       "error driver-too-old: /no/python -m pip install --upgrade cupy-cuda12x"},
      {"for the toolkit",
       [](Facts& facts) {
         facts.imports.clear();
         put_on_path(facts, toolkit_of({13, 0}));
       },
       "error driver-too-old: cudaenv use system-12.8"},
      {"newer than the toolkit",
       [](Facts& facts) {
         facts.driver.supported = {13, 0};
       },
       "note smi-is-not-toolkit: "},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
