"""Sources that were written for CUDA 12, on a machine that has only CUDA 13."""

import pytest
from support.building import PROGRAM, cubins

HEADERS = "#include <cuda.h>\n#include <cuda_runtime.h>\n"
CUB = """
#include <cub/cub.cuh>
struct Twice { __host__ __device__ float operator()(int n) const { return 2 * n; } };
__global__ void reduce(float* x) {
  __shared__ cub::BlockReduce<float, 32>::TempStorage room;
  *x = cub::BlockReduce<float, 32>(room).Reduce(x[threadIdx.x], cub::Max());
}
int check() {
  using Counting = cub::CountingInputIterator<int>;
  cub::TransformInputIterator<float, Twice, Counting> even(Counting(3), Twice());
  return cub::Sum()(1, 2) != 3 || cub::Min()(1, 2) != 1 || cub::Max()(1, 2) != 2 || even[2] != 10;
}
"""
THRUST = """
#include <thrust/functional.h>
struct Half : thrust::unary_function<int, float> {
  result_type operator()(argument_type n) { return n / 2.f; }
};
int check() { return Half()(3) != 1.5f; }
"""
CUFFT = """
#include <cufft.h>
int check() {
  switch (CUFFT_SUCCESS) { case CUFFT_PARSE_ERROR: case CUFFT_NO_WORKSPACE: return 1; }
  return 0;
}
"""
# The linker puts this in place of the runtime's own function, which needs a GPU.
PREFETCH = """
extern "C" cudaError_t
__wrap_cudaMemPrefetchAsync(const void*, size_t, cudaMemLocation to, unsigned, cudaStream_t) {
  return cudaError_t(to.type == cudaMemLocationTypeHost ? 100 : to.id);
}
int check() {
  return cudaMemPrefetchAsync(0, 4, 3) != 3 || cudaMemPrefetchAsync(0, 4, cudaCpuDeviceId, 0) != 100;
}
"""
NEVER_RUN = "void never_run() {{ {}; }}\nint check() {{ return 0; }}\n"
SOURCES = {
    "cub": ("cu", CUB),
    "thrust": ("cu", THRUST),
    "cufft": ("cpp", CUFFT),
    "prefetch": ("cu", PREFETCH),
    "advice": ("cpp", NEVER_RUN.format("cudaMemAdvise(0, 4, cudaMemAdviseSetAccessedBy, 0)")),
    "threads": ("cu", NEVER_RUN.format("cudaThreadSynchronize(); cudaThreadExit()")),
    "context by nvcc": ("cu", NEVER_RUN.format("CUcontext c; cuCtxCreate(&c, 0, 0)")),
    "context by g++": ("cpp", NEVER_RUN.format("CUcontext c; cuCtxCreate(&c, 0, 0)")),
}


@pytest.fixture(autouse=True)
def cuda_13(setup):
    setup.box.add("torch-cu13")
    setup.use("13.0")
    setup.env["CUDAENV_GPU"] = "8.6"


@pytest.mark.parametrize(("suffix", "source"), SOURCES.values(), ids=SOURCES)
def test_explain_points_to_build_which_supplies_what_was_removed(setup, suffix, source):
    setup.box.write(f"old.{suffix}", HEADERS + source)
    setup.box.write("app.cu", "int check();\n" + PROGRAM.replace("main() {}", "main() { return check(); }"))
    # Only what the check reaches is linked, so the program starts without a driver.
    flags = "-Xcompiler -ffunction-sections -Xlinker --gc-sections,--wrap=cudaMemPrefetchAsync"
    setup.box.write("Makefile", f"app:\n\tnvcc {flags} old.{suffix} app.cu -o app\n")
    first = setup.explain(setup.attempt("make"))[0]
    assert (first["code"], first["fix"]) == ("toolkit-too-new-for-source", "cudaenv build")
    assert cubins(setup.box.json("build", env=setup.env)) == [["sm_86"]]
    assert setup.attempt("./app") is None


def test_a_cuda_12_that_is_here_is_offered_first(setup):
    setup.box.add("conda-12.9")
    setup.box.write("app.cu", PROGRAM + NEVER_RUN.format("cudaThreadExit(); cudaDeviceProp().clockRate"))
    setup.box.write("Makefile", "app:\n\tnvcc app.cu -o app\n")
    setup.paste(setup.explain(setup.attempt("make"))[0]["fix"])
    assert setup.attempt("make") is None
