#include "compat/limits.hpp"
#include "machine/driver.hpp"
#include "testing.hpp"

namespace cudaenv::compat {
namespace {

TEST_CASE("versions compare field by field") {
  CHECK(Version{12, 10} > Version{12, 9});
  CHECK(Version::leading("570.124.06") > Version::leading("570.86"));
  CHECK_FALSE(Version{12, 10}.starts_with({12, 1}));
  for (const char* text : {"", "12.", ".4", "12..4", "12.4a", "99999999999", "1.2.3.4.5.6"})
    CHECK_FALSE(Version::parse(text));
}

TEST_CASE("the libraries' integers decode in both of their forms") {
  CHECK(Version::from_cuda_code(12040) == Version{12, 4});
}

TEST_CASE("a driver fits, is limited or is too old") {
  CHECK(fit_of_driver({550, 54, 14}, {12, 4}) == DriverFit::fits);
  CHECK(fit_of_driver({535, 104, 5}, {12, 4}) == DriverFit::limited);
  CHECK(fit_of_driver({520, 61, 5}, {12, 0}) == DriverFit::too_old);
  CHECK(fit_of_driver({418, 87}, {10, 2}) == DriverFit::too_old);
  CHECK(fit_of_driver({450, 51, 6}, {11, 0}) == DriverFit::fits);
  CHECK(fit_of_supported({10, 1}, {10, 2}) == DriverFit::too_old);
}

TEST_CASE("a release newer than the table is unknown, never wrong") {
  CHECK(fit_of_driver({620, 1}, {13, 40}) == DriverFit::unknown);
  CHECK(fit_of_driver({620, 1}, {27, 0}) == DriverFit::unknown);
  CHECK(limits_of({27, 0}).max_gcc == 0);
  CHECK_FALSE(has_build_for("cudnn", {19, 0}, {27, 0}).has_value());
  CHECK(tensorflow_build({9, 0}).cuda.empty());
}

TEST_CASE("component builds tell the update only when one fits") {
  CHECK(update_with({12, 4, 131}, {12, 4, 127}, {}) == 1);
  CHECK(update_with({13, 0, 88}, {13, 0, 96}, {13, 1, 2, 11}) == 2);
  CHECK_FALSE(update_with({13, 0, 88}, {}, {}));
  CHECK(update_with({13, 2, 86}, {13, 2, 86}, {}) == 2);
  CHECK_FALSE(update_with({13, 4, 92}, {13, 4, 92}, {13, 8, 0, 4}));
  CHECK(builds_of({13, 4, 3}).nvcc == Version{13, 4, 92});
}

TEST_CASE("an update that changed only cuBLAS is told by cuBLAS") {
  CHECK(update_with({12, 8, 93}, {12, 8, 90}, {12, 8, 5, 5}) == 2);
  CHECK(update_with({12, 9, 86}, {12, 9, 79}, {12, 9, 2, 10}) == 2);
  CHECK(update_with({13, 0, 88}, {13, 0, 96}, {13, 1, 1, 3}) == 3);
  CHECK(update_with({12, 8, 93}, {12, 8, 90}, {}) == 1);
}

TEST_CASE("the driver's version is read from both kinds of kernel module") {
  CHECK(machine::driver_version_in(
            "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Thu Feb 22\nGCC 12.3.0") ==
        "550.54.14");
  CHECK(machine::driver_version_in(
            "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.142  Release Build") == "580.142");
}

}  // namespace
}  // namespace cudaenv::compat
