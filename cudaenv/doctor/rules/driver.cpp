// Which libcuda is loaded, and whether it is new enough.

#include "compat/forward.hpp"
#include "doctor/rules/unusable_driver.hpp"

namespace cudaenv::doctor {
namespace {

namespace cuda_error = machine::cuda_error;
constexpr int nvml_version_mismatch = 18;

std::string real_folder_name(const Facts& facts, const fs::path& library) {
  return name_of(facts.real(library).parent_path());
}

bool is_stub(const Facts& facts) {
  return facts.driver.status == cuda_error::stub_library ||
         real_folder_name(facts, facts.driver.library()) == "stubs";
}

/// Whether the winning libcuda is older or newer than the kernel's driver. Equal where either is unknown.
std::strong_ordering winner_against_kernel(const Facts& facts) {
  const Version kernel = Version::leading(facts.driver.kernel_version);
  const Version& winner = facts.driver_files.winners_driver;
  return winner.empty() || kernel.empty() ? std::strong_ordering::equal : winner <=> kernel;
}

/// Whether the winner was put over a driver that is whole, as a forward-compatibility library is. Such a
/// library may sit anywhere. After an upgrade without a reboot, none of the old driver's libraries is left.
bool is_compat(const Facts& facts) {
  const DriverFacts& driver = facts.driver;
  if (contains(real_folder_name(facts, driver.library()), "compat")) return true;
  if (std::is_lteq(winner_against_kernel(facts)) || driver.nvml_status == nvml_version_mismatch) return false;
  return driver.status == 0 || !facts.driver_files.kernels_beside.empty() ||
         driver.nvml_version == driver.kernel_version || facts.driver_files.finds_kernels;
}

bool is_of_another_driver(const Facts& facts) {
  return std::is_neq(winner_against_kernel(facts)) && !is_compat(facts);
}

/// Stops the loader from finding the winner.
Remedy demote_winner(const Facts& facts) {
  const std::vector<LibraryHit>& copies = facts.driver.copies;
  const DriverFiles& files = facts.driver_files;
  const fs::path folder = copies[0].path.parent_path();
  if (copies[0].rule == Rule::preload) {
    const std::string file = copies[0].path.string();
    return includes(facts.entries_of("LD_PRELOAD"), file) ? replace_entries(facts, "LD_PRELOAD", {{file, ""}})
                                                          : Remedy();
  }
  if (copies[0].rule == Rule::ld_library_path) return drop_folders(facts, {folder});
  if (!files.kernels_beside.empty())
    return as_owner_of(facts, folder, {"ln", "-sfn", name_of(files.kernels_beside), copies[0].path.string()});
  if (copies.size() > 1) return put_first(facts, "LD_LIBRARY_PATH", copies.back().path.parent_path());
  const std::string& file = files.loader_file.string();
  if (file.empty()) return {};
  return as_owner_of(facts, "/etc", {"mv", file, file + ".off"}) +
         as_owner_of(facts, "/etc", {"/sbin/ldconfig"});
}

/// What the winning libcuda is, when that is not the driver's own; else empty.
std::string wrong_winner(const Facts& facts) {
  const DriverFacts& driver = facts.driver;
  const DriverFiles& files = facts.driver_files;
  if (driver.copies.empty()) return {};
  if (is_stub(facts)) return "a stub for linking, not a driver, so every CUDA call fails";
  if (!driver.wsl_folder.empty() && files.wsls_wins) return {};
  if (!driver.wsl_folder.empty())
    return fmt::format(
        "a Linux driver's, and hides the one that Windows supplies in {}. Uninstall the Linux driver's "
        "packages for good",
        driver.wsl_folder);
  if (is_compat(facts) && (driver.is_refused() || std::is_lt(winner_against_kernel(facts))))
    return "a compat library, and outranks the host's own. It works only over an older driver, on data "
           "centre GPUs";
  if (!is_of_another_driver(facts) || !files.finds_kernels) return {};
  return fmt::format("left over from driver {}, and hides the library of {}", files.winners_driver,
                     Version::leading(driver.kernel_version));
}

/// Numba, Triton and others open the name that has no version.
void check_unversioned_libcuda(const Facts& facts, Reporter& report) {
  const fs::path& unversioned = facts.driver_files.unversioned;
  const fs::path folder = unversioned.parent_path();
  const auto is_its_folder = [&](const fs::path& entry) { return facts.real(entry) == facts.real(folder); };
  if (real_folder_name(facts, unversioned) == "stubs" &&
      std::ranges::any_of(facts.environment.folders("LD_LIBRARY_PATH"), is_its_folder)) {
    report(facts.driver.present() ? error : warning, "wrong-libcuda",
           fmt::format("{} is a stub for linking, and programs that open libcuda.so get it as their driver. "
                       "Stubs belong on LIBRARY_PATH",
                       unversioned),
           origin_of(facts, "LD_LIBRARY_PATH", folder), drop_folders(facts, {folder}));
  } else if (unversioned.empty() && facts.driver_files.wsl_has_unversioned) {
    report(note, "wsl-libcuda",
           "Programs that open the driver as libcuda.so will not find it, since WSL's folder is not searched "
           "for that name",
           facts.driver.wsl_folder / "libcuda.so",
           put_first(facts, "LD_LIBRARY_PATH", facts.driver.wsl_folder));
  }
}

/// The other way out, for those who need that very toolkit.
Strings forward_compatibility(const Facts& facts, const Install& toolkit) {
  const bool is_in_use = facts.selection && facts.selection->combination.forward_driver() != nullptr;
  const auto is_dropped = [&](const Gpu& gpu) {
    return compat::has_dropped(toolkit.release, gpu.capability);
  };
  if (is_in_use || !facts.driver.wsl_folder.empty() || !compat::are_data_centre_gpus(facts.gpus) ||
      std::ranges::any_of(facts.gpus, is_dropped) ||
      !compat::has_forward_driver(toolkit.release, facts.driver.version()))
    return {};
  return {fmt::format(
      "this GPU can also run it on this driver: `cudaenv install {0} compat`, then `cudaenv use {0} compat`",
      toolkit.name.empty() ? toolkit.release.string() : toolkit.name)};
}

void check_driver_age(const Facts& facts, Reporter& report) {
  const DriverFacts& driver = facts.driver;
  const auto too_old = [&](const std::string& subject, const Version& release) {
    const std::string oldest = compat::oldest_driver_for({release[0], release[1]});
    return fmt::format("The {} is too old for {}{}. Upgrade the driver, or go back to a CUDA that it runs",
                       driver.describe(), subject, oldest.empty() ? "" : ", which needs " + oldest);
  };
  const fs::path source = driver.kernel_version.empty() ? driver.library() : "/sys/module/nvidia/version";
  for (const Import& one : facts.imports) {
    const Framework& framework = one.framework;
    if (driver.fit(framework.cuda) != DriverFit::too_old) continue;
    report(
        error, "driver-too-old", too_old(framework.describe(), framework.cuda), {source, framework.folder},
        install_build(facts, framework),
        words("framework-without-gpu cuda-major-missing unversioned-so-missing toolkit-framework-mismatch"));
  }
  if (!facts.toolkit) return;
  const Version& release = facts.toolkit->release;
  if (driver.fit(release) == DriverFit::too_old) {
    const Import* leader = facts.gpu_framework();
    const bool is_for_builds_only = leader != nullptr && leader->framework.cuda[0] != release[0];
    report(is_for_builds_only ? once_compiled(facts, error) : error, "driver-too-old",
           too_old(describe(*facts.toolkit), release),
           {source, facts.toolkit_home, forward_compatibility(facts, *facts.toolkit)},
           get_toolkit(facts, {.release = is_for_builds_only ? leader->framework.cuda : Version(),
                               .compiles = is_for_builds_only}));
  } else if (!driver.supported.empty() && driver.supported != release) {
    report(
        note, "smi-is-not-toolkit",
        fmt::format("nvidia-smi says CUDA {}, the newest that the driver supports, and the toolkit is {}. "
                    "They need not match{}",
                    driver.supported, release,
                    driver.supported < release ? ", but build for your GPU's own architecture, not PTX" : ""),
        {driver.library(), facts.toolkit_home})
        .incidental = true;
  }
}

void check_driver(const Facts& facts, Reporter& report) {
  const DriverFacts& driver = facts.driver;
  // What the wrong library answers says nothing of the driver.
  if (const std::string what = wrong_winner(facts); !what.empty()) {
    const bool hides_wsls = !driver.wsl_folder.empty() && !is_stub(facts);
    report(error, hides_wsls ? "wsl-libcuda" : "wrong-libcuda", driver.library().string() + " is " + what,
           {facts.real(driver.library()), origin_of(facts, driver.copies[0])},
           hides_wsls ? put_first(facts, "LD_LIBRARY_PATH", driver.wsl_folder) : demote_winner(facts));
    return;
  }
  check_unversioned_libcuda(facts, report);
  const bool is_out_of_step =
      is_of_another_driver(facts) || driver.nvml_status == nvml_version_mismatch || driver.is_refused();
  report_unusable_driver(facts, is_out_of_step, report);
  if (driver.present()) check_driver_age(facts, report);
}

}  // namespace

const Topic driver_rules{.always = {check_driver}};

}  // namespace cudaenv::doctor
