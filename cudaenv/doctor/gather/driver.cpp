#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "doctor/gather/gather.hpp"

namespace cudaenv::doctor {
namespace {

void look_at_device(const DriverFacts& driver, DriverFiles& files) {
  struct stat status {};
  if (driver.status == 0 || ::stat(driver.device_file.c_str(), &status) != 0) return;
  const bool group_may_open = status.st_gid != 0 && (status.st_mode & S_IWGRP) != 0;
  for (const std::string& line : split(group_may_open ? read_or_empty("/etc/group") : "", '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() > 2 && fields[2] == std::to_string(status.st_gid)) files.device_group = fields[0];
  }
  // A mode refuses with EACCES, and a control group with EPERM.
  const Descriptor device(::open(driver.device_file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  files.is_device_withdrawn = !device && errno == EPERM;
}

void look_for_module(DriverFiles& files) {
  utsname system{};
  ::uname(&system);
  files.kernel_release = system.release;
  for (const fs::path& list : expand("/lib/modules", "*/modules.dep")) {
    const std::string modules = read_or_empty(list, std::size_t{8} << 20U);
    if (!contains(modules, "/nvidia.ko") && !contains(modules, "/nvidia-current.ko")) continue;
    const std::string kernel = name_of(list.parent_path());
    files.has_module_file = files.has_module_file || kernel == files.kernel_release;
    if (kernel != files.kernel_release) files.built_for_kernel = kernel;
  }
  files.has_dkms_source = !expand("/usr/src", "nvidia*/dkms.conf").empty();
  for (const fs::path& variable : expand("/sys/firmware/efi/efivars", "SecureBoot-*"))
    files.has_secure_boot = read_or_empty(variable).ends_with('\1');
}

}  // namespace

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
  look_at_device(driver, files);
  if (!driver.cards.empty()) look_for_module(files);
  if (driver.copies.empty() && driver.in_kernel()) gather_stray_copies(facts, {"libcuda.so.1"});
  for (const fs::path& path :
       Paths{driver.library(), folder, folder / "libcuda.so", files.unversioned, "/etc"})
    look_at(facts, path);
}

}  // namespace cudaenv::doctor
