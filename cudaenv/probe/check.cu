// Compiled and run by `cudaenv verify --full`. It must build with every nvcc from 8.0 on.
#include <cuda_runtime.h>
#include <stdio.h>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

enum { count = 64 };

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

static int run_kernel() {
  int values[count];
  for (int i = 0; i < count; ++i) values[i] = i;
  int* on_gpu = NULL;
  cudaError_t status = cudaMalloc((void**)&on_gpu, sizeof values);
  if (status == cudaSuccess) status = cudaMemcpy(on_gpu, values, sizeof values, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) {
    square<<<1, count>>>(on_gpu);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaMemcpy(values, on_gpu, sizeof values, cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) {
    printf("cudaenv:error=%s (error %d)\n", cudaGetErrorString(status), (int)status);
    return 1;
  }
  for (int i = 0; i < count; ++i) {
    if (values[i] == i * i) continue;
    printf("cudaenv:error=the square of %d came back as %d\n", i, values[i]);
    return 1;
  }
  printf("cudaenv:numbers=right\n");
  return 0;
}

int main(int argument_count, char**) {
  printf("cudaenv:cudart_header=%d\n", CUDART_VERSION);
#ifdef WITH_CUDNN
  printf("cudaenv:cudnn_header=%d\ncudaenv:cudnn_library=%d\n", (int)CUDNN_VERSION, (int)cudnnGetVersion());
#endif
  return argument_count > 1 ? run_kernel() : 0;
}
