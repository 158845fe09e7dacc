#include "probe/driver_check.hpp"

#include "compat/driver.hpp"

namespace cudaenv {
namespace {

constexpr int stub_library_error = 34;

std::string sentence_for(const DriverReport& driver, const Version& release) {
  if (!driver.failure.empty())
    return cat("the driver's library ", driver.library.empty() ? "" : cat(driver.library, ' '),
               driver.failure);
  if (driver.error == stub_library_error)
    return cat(driver.library, " is a stub for linking, not a driver; take its folder off LD_LIBRARY_PATH");
  if (!driver.present()) return "no NVIDIA driver here: builds work, but nothing will run on a GPU";
  std::string subject = cat("driver", driver.version.empty() ? "" : ' ' + driver.version,
                            driver.supported.empty() ? "" : cat(" (up to CUDA ", driver.supported, ')'));
  if (release.empty()) return subject;
  const std::string oldest = oldest_driver_for(release);
  switch (driver.fit) {
    case DriverFit::fits:
      return cat(subject, " can run CUDA ", release);
    case DriverFit::limited:
      return cat(subject, " can run CUDA ", release,
                 ", but not its PTX: build for your GPU's own architecture");
    case DriverFit::too_old:
      return cat(subject, " is too old for CUDA ", release, oldest.empty() ? "" : ", which needs " + oldest,
                 "; choose an older toolkit or upgrade the driver");
    case DriverFit::unknown:
      break;
  }
  return cat("whether ", subject, " can run CUDA ", release, " is unknown");
}

}  // namespace

Job driver_job(const Trial& trial) {
  return trial.full ? trial.probe({"driver", "devices"}, 2) : trial.probe({"driver"});
}

DriverReport judge_driver(const Trial& trial, const Outcome& outcome) {
  const Answers answers(outcome.out);
  DriverReport driver{.version = kernel_driver_version(),
                      .supported = Version::from_cuda_code(answers.number("code")),
                      .library = real_path(answers.text("path")),
                      .error = static_cast<int>(answers.number("status")),
                      .failure = outcome.end == Outcome::End::exited ? "" : outcome.failure(),
                      .devices = static_cast<int>(answers.number("devices")),
                      .capability = static_cast<int>(answers.number("capability")),
                      .device_name = answers.text("device")};
  if (driver.error == stub_library_error) driver.supported = {};
  driver.fit = fit_of_supported(driver.supported, trial.release());
  if (driver.supported.empty() && !driver.version.empty())
    driver.fit = fit_of_driver(Version::leading(driver.version), trial.release());
  driver.message = sentence_for(driver, trial.release());
  if (driver.error != 0 && driver.error != stub_library_error)
    driver.message += cat("; no GPU answers (error ", driver.error, ')');
  return driver;
}

}  // namespace cudaenv
