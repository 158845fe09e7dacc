// The few cudart, cuDNN and NCCL calls that the probe makes, done on the CPU. ERROR is added to each result.
#include <cudnn.h>
#include <nccl.h>
#include <stdlib.h>
#include <string.h>

struct cudnnTensorStruct {
  int side;
};
struct cudnnFilterStruct {
  int side;
};
#define CREATE(name, type) \
  cudnnStatus_t name(type* made) { return (*made = calloc(1, 16)) == NULL; }

CREATE(cudnnCreate, cudnnHandle_t)
CREATE(cudnnCreateTensorDescriptor, cudnnTensorDescriptor_t)
CREATE(cudnnCreateFilterDescriptor, cudnnFilterDescriptor_t)
CREATE(cudnnCreateConvolutionDescriptor, cudnnConvolutionDescriptor_t)

cudaError_t cudaMalloc(void** memory, size_t size) { return (*memory = malloc(size)) == NULL; }
cudaError_t cudaDeviceSynchronize(void) { return cudaSuccess; }
cudaError_t cudaMemcpy(void* to, const void* from, size_t size, enum cudaMemcpyKind kind) {
  memcpy(to, from, size);
  return kind != (to > __builtin_frame_address(0) ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice);
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  tensor->side = w;
  return format != CUDNN_TENSOR_NCHW || type != CUDNN_DATA_FLOAT || n * c != 1 || h != w;
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  filter->side = w;
  return format != CUDNN_TENSOR_NCHW || type != CUDNN_DATA_FLOAT || k * c != 1 || h != w;
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convolution, int pad_h, int pad_w,
                                              int u, int v, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode, cudnnDataType_t type) {
  return !convolution || pad_h || pad_w || u * v * dilation_h * dilation_w != 1 ||
         mode != CUDNN_CROSS_CORRELATION || type != CUDNN_DATA_FLOAT;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      const cudnnTensorDescriptor_t input, const void* x,
                                      const cudnnFilterDescriptor_t filter, const void* w,
                                      const cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* space, size_t space_size,
                                      const void* beta, const cudnnTensorDescriptor_t output, void* y) {
  for (int at = 0; at < output->side * output->side; ++at) {
    float sum = ERROR;
    for (int tap = 0; tap < filter->side * filter->side; ++tap) {
      const int row = at / output->side + tap / filter->side;
      const int column = at % output->side + tap % filter->side;
      sum += ((const float*)x)[row * input->side + column] * ((const float*)w)[tap];
    }
    ((float*)y)[at] = *(const float*)alpha * sum + *(const float*)beta * ((float*)y)[at];
  }
  return !handle || !convolution || space || space_size ||
         algorithm != CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
}

ncclResult_t ncclCommInitAll(ncclComm_t* communicator, int count, const int* devices) {
  *communicator = malloc(1);
  return count != 1 || devices[0] != 0;
}

ncclResult_t ncclAllReduce(const void* sent, void* received, size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  for (size_t i = 0; i < count; ++i) ((float*)received)[i] = ((const float*)sent)[i] + ERROR;
  return type != ncclFloat || operation != ncclSum || !communicator || stream;
}
