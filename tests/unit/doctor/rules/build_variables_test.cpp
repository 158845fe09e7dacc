#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

TEST_CASE("variables that stop a build") {
  check_cases({
      {"a temporary folder that has gone", [](Facts& facts) { facts.tmpdir_fault = "is no folder"; },
       "warning env-var-mistake: unset TMPDIR"},
      {"the compilers of an environment that has gone",
       [](Facts& facts) {
         facts.environment.set("NVCC_PREPEND_FLAGS", " -ccbin=/no/c++ -ccbin /no/c++ -O2");
         facts.naming_no_compiler = {"NVCC_PREPEND_FLAGS", "CXX"};
       },
       "warning env-var-mistake: export NVCC_PREPEND_FLAGS=-O2 && unset CXX"},
      {"a refused flag whose value is a word of its own",
       [](Facts& facts) {
         facts.environment.set("CUDAFLAGS", "-O2 -arch sm_30");
         facts.refused_flag = "sm_30";
       },
       "warning env-var-mistake: export CUDAFLAGS=-O2"},
      {"an architecture that only a newer nvcc has",
       [](Facts& facts) {
         facts.environment.set("CUDAFLAGS", "-arch=sm_120");
         facts.refused_flag = "sm_120";
       },
       ""},
      {"CMake's spelling for torch",
       [](Facts& facts) { facts.environment.set("TORCH_CUDA_ARCH_LIST", "86"); },
       "warning env-var-mistake: export TORCH_CUDA_ARCH_LIST=8.6"},
      {"quotes that were passed on",
       [](Facts& facts) { facts.environment.set("TORCH_CUDA_ARCH_LIST", "\"8.6\""); },
       "warning env-var-mistake: export TORCH_CUDA_ARCH_LIST=8.6"},
      {"an empty item for torch", [](Facts& facts) { facts.environment.set("TORCH_CUDA_ARCH_LIST", "8.6;"); },
       "warning env-var-mistake: export TORCH_CUDA_ARCH_LIST=8.6"},
      {"an empty item for CMake", [](Facts& facts) { facts.environment.set("CUDAARCHS", "86;"); }, ""},
      {"torch's spelling for CMake", [](Facts& facts) { facts.environment.set("CUDAARCHS", "8.6+PTX"); },
       "warning env-var-mistake: export CUDAARCHS=86"},
      {"a generation's name", [](Facts& facts) { facts.environment.set("TORCH_CUDA_ARCH_LIST", "Ampere"); },
       ""},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
