#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

void add_wheel(Facts& facts, const std::string& family, const std::string& suffix, const Strings& libraries) {
  facts.distributions.push_back({family + suffix, "1", "/no/site/" + family + suffix, family, libraries});
}

TEST_CASE("which packages are installed") {
  check_cases({
      {"two wheels with one file",
       [](Facts& facts) {
         add_wheel(facts, "nvidia-nccl", "-cu12", {"libnccl.so.2"});
         add_wheel(facts, "nvidia-nccl", "-cu13", {"libnccl.so.2"});
       },
       "error wheel-file-collision: /no/python -m pip install --force-reinstall --no-deps "
       "nvidia-nccl-cu12==1 && /no/python -m pip uninstall -y nvidia-nccl-cu13 && /no/python -m pip install "
       "--force-reinstall --no-deps nvidia-nccl-cu12==1"},
      {"two wheels that keep apart",
       [](Facts& facts) {
         add_wheel(facts, "nvidia-cublas", "-cu11", {"libcublas.so.11"});
         add_wheel(facts, "nvidia-cublas", "-cu12", {"libcublas.so.12"});
       },
       ""},
      {"two builds with one folder",
       [](Facts& facts) {
         add_wheel(facts, "onnxruntime", "", {});
         add_wheel(facts, "onnxruntime", "-gpu", {});
       },
       "error wheel-file-collision: /no/python -m pip install --force-reinstall --no-deps onnxruntime-gpu==1 "
       "&& /no/python -m pip uninstall -y onnxruntime && /no/python -m pip install --force-reinstall "
       "--no-deps onnxruntime-gpu==1"},
      {"torch without CUDA", [](Facts& facts) { facts.imports = {import_of("torch", {})}; },
       "warning framework-without-gpu: /no/python -m pip install --force-reinstall torch==2.10.0"},
      {"Paddle without CUDA", [](Facts& facts) { facts.imports = {import_of("paddle", {})}; },
       "warning framework-without-gpu: "},
      {"JAX without CUDA, beside torch", [](Facts& facts) { facts.imports.push_back(import_of("jax", {})); },
       "note framework-without-gpu: /no/python -m pip install --upgrade 'jax[cuda12]'"},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
