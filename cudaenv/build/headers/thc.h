// Stands in for THC/THC.h and its like, which torch 1.11 removed. Most sources use no more than this of them.
#pragma once

#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>

struct THCState;

#define THCudaCheck(call) C10_CUDA_CHECK(call)
#define THAssert(condition) TORCH_INTERNAL_ASSERT(condition)
#define THCState_getCurrentStream(state) at::cuda::getCurrentCUDAStream()
#define THCudaMalloc(state, size) c10::cuda::CUDACachingAllocator::raw_alloc(size)
#define THCudaFree(state, pointer) c10::cuda::CUDACachingAllocator::raw_delete(pointer)

template <typename Number>
C10_HOST_DEVICE inline Number THCCeilDiv(Number dividend, Number divisor) {
  return (dividend + divisor - 1) / divisor;
}
