#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

std::string first_cause(std::string_view log, const Facts& facts) {
  Findings causes;
  LogReader reader;
  reader.read(log);
  without_io([&] { causes = causes_of(reader.finish(), facts); });
  REQUIRE_FALSE(causes.empty());
  return summary_of({causes[0]});
}

constexpr const char* old_nvjitlink = "undefined symbol: __nvJitLinkCreate_12_8";

TEST_CASE("the machine confirms a cause") {
  Facts facts = sound_facts();
  const char* error_35 = "CUDA driver version is insufficient";
  CHECK(first_cause(error_35, facts) == "error driver-too-old: cudaenv use system-12.8");
  facts.driver = {.cards = {"/no/pci"}};
  facts.driver_files.has_module_file = true;
  CHECK(first_cause(error_35, facts) == "error driver-not-usable: sudo modprobe nvidia");
}

TEST_CASE("a cause that the machine refutes is not given, nor is its fix") {
  Facts facts = sound_facts();
  CHECK(first_cause(old_nvjitlink, facts) == "error mixed-toolkit-components: ");
  CHECK(first_cause("CUBLAS_STATUS_INVALID_VALUE", facts) == "warning program-error: ");
  CHECK(first_cause("Driver/library version mismatch", facts) == "error driver-not-usable: ");
  facts.found_libraries["libcudart.so.12"] = {"/no/lib/libcudart.so.12", Rule::cache};
  CHECK(first_cause("libcudart.so.12: cannot open shared object file", facts) == "error not-reproduced: ");
}

TEST_CASE("a driver that runs every known CUDA is not blamed for its age") {
  Facts facts = sound_facts();
  facts.driver.supported = compat::known_releases().back();
  CHECK(first_cause("undefined symbol: cuTensorMapEncodeTiled", facts) == "error driver-too-old: ");
}

TEST_CASE("the log of another machine is taken at its word") {
  Facts facts = sound_facts();
  facts.sign_of_elsewhere = "it names /no/else";
  CHECK(first_cause(old_nvjitlink, facts) == "error ld-path-shadows-wheel: ");
  CHECK(first_cause("Driver/library version mismatch", facts) == "error driver-not-usable: sudo reboot");
}

TEST_CASE("a finding that the log does not speak of displaces nothing") {
  Facts facts = sound_facts();
  facts.selection = {{.origin = selection::Origin::file, .file = "/no/.cuda-version"}, {facts.installs[1]}};
  facts.environment.set("CUDA_HOEM", "/no/x");
  CHECK(first_cause("libcudart.so.11.0: cannot open shared object file", facts)
            .starts_with("error cuda-major-missing"));
  CHECK(first_cause("no CUDA-capable device is detected", facts) == "error driver-not-usable: ");
}

TEST_CASE("the first error outranks a later one that the machine bears out") {
  Facts facts = sound_facts();
  facts.driver.status = 802;
  CHECK(first_cause("cc1plus: out of memory allocating\n\n\n\n\nCUDA error 802", facts)
            .starts_with("error host-out-of-memory"));
}

TEST_CASE("the fix follows from the log's subject") {
  Facts facts = sound_facts();
  facts.imports.clear();
  facts.installs[1].stubs = "/no/cuda-11.8/lib64/stubs";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"libcudart.so.11.0: cannot open shared object file",
       "error cuda-major-missing: cudaenv use system-11.8"},
      {"a.cu(5): error: texture is not a template",
       "error toolkit-too-new-for-source: cudaenv use system-11.8"},
      {"Unsupported gpu architecture 'compute_35'", "error build-arch-unsupported: cudaenv use system-11.8"},
      {"Unsupported gpu architecture 'compute_103'",
       "error build-arch-unsupported: cudaenv install 12.9 && cudaenv use 12.9"},
      {"This project requires CUDA 12.3 or later", "error nvcc-shadowed: cudaenv use system-12.8"},
      {"This project requires CUDA 13.0 or later", "error nvcc-shadowed: "},
      {"ld: cannot find -lcuda",
       "error unversioned-so-missing: export LIBRARY_PATH=/no/cuda-11.8/lib64/stubs"},
      {"libnppig.so.11: cannot open shared object file",
       "error cuda-major-missing: cudaenv install 11.8 --profile full && cudaenv install 11.8 gcc && cudaenv "
       "use 11.8"},
      {"Ninja is required to load C++ extensions",
       "error build-prerequisite-missing: /no/python -m pip install ninja"}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(first_cause(one.first, facts) == one.second);
  }
}

}  // namespace
}  // namespace cudaenv::doctor
