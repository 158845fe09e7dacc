#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

TEST_CASE("whether there is code for the GPU") {
  check_cases({
      {"a list that nvcc does not know",
       [](Facts& facts) { facts.environment.set("TORCH_CUDA_ARCH_LIST", "3.5;8.6"); },
       "error build-arch-unsupported: export TORCH_CUDA_ARCH_LIST=8.6"},
      {"a GPU that nvcc has dropped",
       [](Facts& facts) {
         facts.imports.clear();
         facts.gpus = {{"K40", 35}};
       },
       "error build-arch-unsupported: cudaenv use system-11.8"},
      {"a build with no GPU in sight",
       [](Facts& facts) {
         facts.driver.gpus.clear();
         facts.sign_of_compiling = "/no/setup.py";
       },
       "note build-arch-unsupported: export TORCH_CUDA_ARCH_LIST=8.6"},
      {"a torch for later GPUs",
       [](Facts& facts) {
         facts.imports[0].gpu_code.all = {.cubins = {{.capability = 90}}, .ptx = {{.capability = 90}}};
       },
       "error wheel-missing-sm: /no/python -m pip install --force-reinstall torch==2.7.1"},
      {"a torch with machine code of the same major",
       [](Facts& facts) { facts.imports[0].gpu_code.all.cubins = {{.capability = 80}}; }, ""},
      {"a torch with earlier PTX",
       [](Facts& facts) {
         facts.imports[0].gpu_code.all = {.cubins = {{.capability = 70}}, .ptx = {{.capability = 70}}};
       },
       ""},
      {"a cuDNN that has dropped the GPU",
       [](Facts& facts) {
         facts.gpus = {{"V100", 70}};
         facts.build_files.has_cudnn_header = true;
         facts.report.components = {
             {.component = "cudnn", .version = {9, 12, 0}, .path = "/no/libcudnn.so.9"}};
       },
       "error cudnn-wrong-or-split: cudaenv install system-12.8 cudnn=9.10 && cudaenv use system-12.8 "
       "cudnn=9.10"},
      {"such a cuDNN as a wheel",
       [](Facts& facts) {
         facts.gpus = {{"V100", 70}};
         facts.imports[0].cudnn_wheel = {"/no/libcudnn.so.9", {9, 12, 0}};
       },
       "error cudnn-wrong-or-split: /no/python -m pip install 'nvidia-cudnn-cu12==9.10.*'"},
      {"Triton's ptxas is too old",
       [](Facts& facts) {
         facts.imports[0].triton = {{{"", 120}, "TRITON_PTXAS_PATH", {"/no/ptxas", {12, 4}}}};
       },
       "warning jit-tool-missing-or-old: export TRITON_PTXAS_PATH=/no/cuda-12.8/bin/ptxas"},
      {"XLA has no libdevice",
       [](Facts& facts) {
         facts.imports = {import_of("jax", {12})};
         facts.imports[0].without_libdevice = {"/no"};
       },
       "warning jit-tool-missing-or-old: export XLA_FLAGS=--xla_gpu_cuda_data_dir=/no/cuda-12.8"},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
