// Small computations on the first GPU. They go through dlsym, so they need no header and no compiler.

#include <unistd.h>

#include <array>
#include <cstddef>

#include "answer.hpp"

namespace {

constexpr int to_gpu = 1;  // cudaMemcpyHostToDevice
constexpr int from_gpu = 2;

template <typename... Arguments>
void require(void* library, const char* name, Arguments... arguments) {
  const int status = call(library, name, arguments...);
  if (status == 0) return;
  std::printf("\ncudaenv:error=%s gave error %d\n", name, status);
  std::fflush(stdout);
  _exit(1);
}

template <std::size_t size>
void* upload(void* cudart, const std::array<float, size>& values) {
  void* memory = nullptr;
  require(cudart, "cudaMalloc", &memory, sizeof values);
  require(cudart, "cudaMemcpy", memory, values.data(), sizeof values, to_gpu);
  return memory;
}

template <std::size_t size>
int compare(void* cudart, void* memory, const std::array<float, size>& expected) {
  std::array<float, size> values{};
  require(cudart, "cudaDeviceSynchronize");
  require(cudart, "cudaMemcpy", values.data(), memory, sizeof values, from_gpu);
  for (std::size_t i = 0; i < size; ++i) {
    if (values[i] == expected[i]) continue;  // Small whole numbers are exact in every precision.
    std::printf("\ncudaenv:error=result %zu is %g, not %g\n", i, static_cast<double>(values[i]),
                static_cast<double>(expected[i]));
    return 1;
  }
  answer("numbers", "right");
  return 0;
}

void* create(void* library, const char* function) {
  void* object = nullptr;
  require(library, function, &object);
  return object;
}

}  // namespace

int run_convolution(const char* cudart_name, const char* cudnn_name) {
  constexpr int nchw = 0;
  constexpr int floats = 0;
  constexpr int cross_correlation = 1;
  constexpr int implicit_gemm = 0;
  void* cudart = open_library(cudart_name);
  void* cudnn = open_library(cudnn_name);
  if (cudart == nullptr || cudnn == nullptr) return 1;

  void* image = upload(cudart, std::array<float, 9>{1, 2, 3, 4, 5, 6, 7, 8, 9});
  void* weights = upload(cudart, std::array<float, 4>{1, 2, 3, 4});
  void* result = upload(cudart, std::array<float, 4>{});
  void* handle = create(cudnn, "cudnnCreate");
  void* input = create(cudnn, "cudnnCreateTensorDescriptor");
  void* output = create(cudnn, "cudnnCreateTensorDescriptor");
  void* filter = create(cudnn, "cudnnCreateFilterDescriptor");
  void* convolution = create(cudnn, "cudnnCreateConvolutionDescriptor");
  require(cudnn, "cudnnSetTensor4dDescriptor", input, nchw, floats, 1, 1, 3, 3);
  require(cudnn, "cudnnSetTensor4dDescriptor", output, nchw, floats, 1, 1, 2, 2);
  require(cudnn, "cudnnSetFilter4dDescriptor", filter, floats, nchw, 1, 1, 2, 2);
  require(cudnn, "cudnnSetConvolution2dDescriptor", convolution, 0, 0, 1, 1, 1, 1, cross_correlation, floats);
  const float one = 1;
  const float zero = 0;
  void* no_workspace = nullptr;
  require(cudnn, "cudnnConvolutionForward", handle, &one, input, image, filter, weights, convolution,
          implicit_gemm, no_workspace, std::size_t{0}, &zero, output, result);
  return compare(cudart, result, std::array<float, 4>{37, 47, 67, 77});
}

int run_allreduce(const char* cudart_name, const char* nccl_name) {
  constexpr int floats = 7;
  constexpr int sum = 0;
  void* cudart = open_library(cudart_name);
  void* nccl = open_library(nccl_name);
  if (cudart == nullptr || nccl == nullptr) return 1;

  // One rank: the other GPUs of a shared server are other people's.
  const std::array<float, 4> values{3, 1, 4, 1};
  void* sent = upload(cudart, values);
  void* received = upload(cudart, std::array<float, 4>{});
  void* communicator = nullptr;
  void* default_stream = nullptr;
  const int device = 0;
  require(nccl, "ncclCommInitAll", &communicator, 1, &device);
  require(nccl, "ncclAllReduce", sent, received, values.size(), floats, sum, communicator, default_stream);
  return compare(cudart, received, values);
}
