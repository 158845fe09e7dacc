#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

/// A package `a`, built from its source, with one module.
Package& add_module(Facts& facts) {
  return facts.packages.emplace_back(
      Package{{"a", "1.0", "/no/site/a.dist-info"},
              {{.path = "/no/site/a/_C.so", .is_module = true, .uses_gpu = true}}});
}

Package& add_extension(Facts& facts) {
  facts.imports[0].framework.version = "2.6.0";
  Package& package = add_module(facts);
  package.files[0].framework = "torch";
  return package;
}

TEST_CASE("what any package's native files need") {
  check_cases({
      {"nothing more", [](Facts& facts) { add_module(facts); }, ""},
      {"a library of another CUDA",
       [](Facts& facts) { add_module(facts).files[0].linked_in_vain = {"libcudart.so.11.0"}; },
       "error cuda-major-missing: cudaenv use system-11.8"},
      {"one that it opens by name",
       [](Facts& facts) { add_module(facts).files[0].opened_in_vain = {"libcudart.so.11.0"}; },
       "warning cuda-major-missing: cudaenv use system-11.8"},
      {"one that lies in the home folder",
       [](Facts& facts) {
         add_module(facts).files[0].linked_in_vain = {"libnvinfer.so.8"};
         facts.stray_copies["libnvinfer.so.8"] = {"/no/home/trt/lib"};
       },
       "error library-not-on-path: export LD_LIBRARY_PATH=/no/home/trt/lib"},
      {"one of a wheel that it declares",
       [](Facts& facts) {
         Package& package = add_module(facts);
         package.files[0].linked_in_vain = {"libcublas.so.12"};
         package.distribution.dependencies = {{"nvidia-cublas-cu12", "nvidia-cublas-cu12==12.4.5.8"}};
       },
       "error wheels-not-installed: /no/python -m pip install nvidia-cublas-cu12==12.4.5.8"},
      {"of two variants, one loads",
       [](Facts& facts) {
         add_module(facts).files = {
             {.path = "/no/liba_cuda118.so", .uses_gpu = true, .linked_in_vain = {"libcudart.so.11.0"}},
             {.path = "/no/liba_cuda128.so", .uses_gpu = true}};
       },
       ""},
  });
}

TEST_CASE("what an extension holds, and what it was built for") {
  check_cases({
      {"GPU code", [](Facts& facts) { add_extension(facts); }, ""},
      {"no GPU code", [](Facts& facts) { add_extension(facts).files[0].uses_gpu = false; },
       "warning extension-without-cuda: cudaenv build -- /no/python -m pip install --force-reinstall "
       "--no-deps --no-cache-dir --no-binary a a==1.0"},
      {"none, as it was published",
       [](Facts& facts) {
         Package& package = add_extension(facts);
         package.files[0].uses_gpu = false;
         package.distribution.is_published = true;
       },
       ""},
      {"code for another GPU, with no source to build from",
       [](Facts& facts) {
         Package& package = add_extension(facts);
         package.files[0].gpu_code.all.cubins = {{.capability = 70}};
         package.distribution.is_published = true;
       },
       "warning wheel-missing-sm: "},
      {"another torch",
       [](Facts& facts) {
         add_extension(facts).distribution.dependencies = {{"torch", "torch==2.0.1"}};
       },
       "error companion-wheel-mismatch: /no/python -m pip install --upgrade a torch==2.6.0"},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
