#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

/// The framework loads it from /no/lib.
Library& load(Facts& facts, const std::string& name) {
  const fs::path path = "/no/lib/" + name;
  return facts.imports[0].loads.emplace_back(Library{{.name = name, .path = path}, path});
}

void replace_wheel(Facts& facts, const Version& version) {
  set_library_path(facts, "/no/lib");
  facts.imports[0].wheels.versions["cublas"] = {12, 8, 4};
  Library& cublas = load(facts, "libcublas.so.12");
  cublas.version = version;
  cublas.replaces = "/no/site/libcublas.so.12";
  cublas.intruders = {{cublas.path, Rule::ld_library_path}};
}

TEST_CASE("what a framework loads") {
  check_cases({
      {"an older library replaces a wheel",
       [](Facts& facts) {
         replace_wheel(facts, {12, 1, 0});
       },
       "warning ld-path-shadows-wheel: unset LD_LIBRARY_PATH"},
      {"a newer library replaces a wheel",
       [](Facts& facts) {
         replace_wheel(facts, {12, 9, 0});
       },
       ""},
      {"the replacement lacks a symbol",
       [](Facts& facts) {
         replace_wheel(facts, {12, 9, 0});
         facts.imports[0].unresolved = {{"/no/a.so", "cublasX", "", "libcublas.so.12"}};
       },
       "error ld-path-shadows-wheel: unset LD_LIBRARY_PATH"},
      {"a library is missing", [](Facts& facts) { load(facts, "libcudart.so.12").path.clear(); },
       "error cuda-major-missing: cudaenv use system-12.8"},
      {"and so the framework falls back",
       [](Facts& facts) {
         facts.imports = {import_of("tensorflow", {11, 8})};
         load(facts, "libcudart.so.11.0").path.clear();
       },
       "error cuda-major-missing: cudaenv use system-11.8 | warning framework-without-gpu: cudaenv use "
       "system-11.8"},
      {"an unversioned add-on is missing", [](Facts& facts) { load(facts, "libcudnn.so").path.clear(); },
       "error unversioned-so-missing: cudaenv install system-12.8 cudnn && cudaenv use system-12.8 cudnn"},
      {"a library is damaged", [](Facts& facts) { load(facts, "libcublas.so.12").damage = "is truncated"; },
       "error toolkit-incomplete: "},
      {"cuDNN is too old",
       [](Facts& facts) {
         facts.imports[0].framework.cudnn = {9, 10};
         load(facts, "libcudnn.so.9").version = {9, 1, 0};
       },
       "error cudnn-wrong-or-split: /no/python -m pip install 'nvidia-cudnn-cu12>=9.10,<10'"},
      {"cuDNN is new enough",
       [](Facts& facts) {
         facts.imports[0].framework.cudnn = {9, 1};
         load(facts, "libcudnn.so.9").version = {9, 10, 2};
       },
       ""},
      {"two runtimes for the frontend",
       [](Facts& facts) {
         facts.imports[0].frontend_runtimes = {"/no/a", "/no/b"};
       },
       "warning mixed-toolkit-components: export CUDNN_FRONTEND_CUDART_LIB_NAME=libcudart.so.12"},
  });
}

TEST_CASE("the symbols that a framework lacks") {
  check_cases({
      {"NCCL's",
       [](Facts& facts) {
         facts.imports[0].unresolved = {{"/no/a.so", "ncclCommRegister"}};
       },
       "error nccl-version-clash: "},
      {"a CUDA library's",
       [](Facts& facts) {
         facts.imports[0].unresolved = {{"/no/a.so", "cublasX", "", "libcublas.so.12"}};
       },
       "error mixed-toolkit-components: "},
      {"libstdc++'s",
       [](Facts& facts) {
         load(facts, "libstdc++.so.6");
         facts.python_is_condas = true;
         facts.imports[0].unresolved = {{"/no/a.so", "", "GLIBCXX_3.4.32", "libstdc++.so.6"}};
       },
       "error cxx-abi-mismatch: conda install -y -p /no -c conda-forge libstdcxx-ng"},
      {"an installed extension's",
       [](Facts& facts) {
         facts.imports[0].installed_extensions = {"/no/a.so"};
         facts.packages = {{{.name = "a", .version = "1.0"}, {{.path = "/no/a.so", .framework = "torch"}}}};
         facts.imports[0].unresolved = {{"/no/a.so", "_ZN3c10"}};
       },
       "error cxx-abi-mismatch: cudaenv build -- /no/python -m pip install --force-reinstall --no-deps "
       "--no-cache-dir --no-binary a a==1.0"},
      {"a cached extension's",
       [](Facts& facts) {
         facts.imports[0].cached_extensions = {"/no/a/a.so"};
         facts.imports[0].unresolved = {{"/no/a/a.so", "_ZN3c10"}};
       },
       "error stale-build-cache: rm -rf /no/a"},
      {"one that is none of CUDA's business",
       [](Facts& facts) {
         facts.imports[0].unresolved = {{"/no/a.so", "curl_easy_init"}};
       },
       ""},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
