// The forms that these calls had until CUDA 13 gave them further parameters.
#pragma once

#if defined(__cplusplus) && __has_include(<cuda_runtime_api.h>)
#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000
inline cudaMemLocation cudaenv_location_of(int device) {
  cudaMemLocation location = {};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}

inline cudaError_t cudaMemAdvise(const void* memory, size_t size, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(memory, size, advice, cudaenv_location_of(device));
}

inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t size, int device, cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(memory, size, cudaenv_location_of(device), 0, stream);
}

inline CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, nullptr, flags, device);
}
#endif
#endif
