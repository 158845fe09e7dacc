#include "probe/driver_check.hpp"
#include "testing.hpp"

namespace cudaenv::probe {
namespace {

std::string_view status_of(const machine::DriverFacts& driver) {
  return to_string(judge_driver(driver, {12, 4}).status);
}

TEST_CASE("a driver with no library is a container without GPUs, or an unfinished install") {
  machine::DriverFacts driver{.kernel_version = "470.82.01"};
  CHECK(status_of(driver) == "absent");
  driver.device_file = "/dev/nvidia0";
  CHECK(status_of(driver) == "unusable");
  driver.container = machine::Container::apptainer;
  CHECK(status_of(driver) == "absent");
  CHECK(status_of({.cards = {"/card"}}) == "unusable");
  CHECK(status_of({.is_jetson = true}) == "unusable");
}

TEST_CASE("a device file that this user may not open is named") {
  const machine::DriverFacts driver{
      .copies = {{"/libcuda.so.1"}}, .device_file = "/dev/nvmap", .may_use_device = false};
  CHECK(contains(judge_driver(driver, {12, 4}).message, "you may not open /dev/nvmap"));
}

TEST_CASE("whatever else is known, CUDA is said to run only after a GPU has answered") {
  for (unsigned bits = 0; bits < 1U << 8U; ++bits) {
    const auto has = [&](unsigned bit) { return (bits >> bit & 1U) != 0; };
    machine::DriverFacts driver{.kernel_version = has(0) ? "550.54.14" : "",
                                .is_jetson = has(1),
                                .supported = {12, 4},
                                .started = has(2)};
    if (has(3)) driver.copies = {{"/libcuda.so.1"}};
    if (has(4)) driver.failure = "crashed";
    if (has(5)) driver.gpus = {{"A100", 80}};
    driver.status = (has(6) ? machine::cuda_error::no_device : 0) + (has(7) ? 702 : 0);
    const bool proved = has(2) && has(3) && !has(4) && has(5) && driver.status == 0;
    const DriverReport report = judge_driver(driver, {12, 4});
    CAPTURE(bits);
    CHECK((report.status == DriverStatus::ok) == proved);
    CHECK(contains(report.message, "can run") == proved);
  }
}

}  // namespace
}  // namespace cudaenv::probe
