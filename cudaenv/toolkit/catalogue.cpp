#include "toolkit/catalogue.hpp"

#include "base/text.hpp"

namespace cudaenv {
namespace {

constexpr std::array<LibraryInfo, 10> libraries{{
    {"cudart", "cudart", "libcudart", "cuda_runtime_api.h", "CUDART_VERSION"},
    {"cudnn", "cuDNN", "libcudnn", "cudnn_version.h", "CUDNN_"},
    {"nccl", "NCCL", "libnccl", "nccl.h", "NCCL_"},
    {"cublas", "cuBLAS", "libcublas", "cublas_api.h", "CUBLAS_VER_"},
    {"nvjitlink", "nvJitLink", "libnvJitLink", "nvJitLink.h", ""},
    {"nvrtc", "NVRTC", "libnvrtc", "nvrtc.h", ""},
    {"cufft", "cuFFT", "libcufft", "cufft.h", "CUFFT_VER_"},
    {"curand", "cuRAND", "libcurand", "curand.h", "CURAND_VER_"},
    {"cusolver", "cuSOLVER", "libcusolver", "cusolver_common.h", "CUSOLVER_VER_"},
    {"cusparse", "cuSPARSE", "libcusparse", "cusparse.h", "CUSPARSE_VER_"},
}};

}  // namespace

std::span<const LibraryInfo> known_libraries() { return libraries; }

const LibraryInfo* library_info(std::string_view component) {
  const auto* found = std::ranges::find(libraries, component, &LibraryInfo::component);
  return found == libraries.end() ? nullptr : found;
}

std::string title_of(std::string_view component) {
  const LibraryInfo* library = library_info(component);
  return std::string(library == nullptr ? component : library->title);
}

std::string_view addon_owning(std::string_view file_name) {
  if (starts_with_any(file_name, {"libcudnn", "cudnn"})) return "cudnn";
  return starts_with_any(file_name, {"libnccl", "nccl"}) ? "nccl" : "";
}

std::string_view component_of_package(std::string_view package) {
  const std::string spelled = replace_all(lower(package), "_", "-");
  std::string_view name = spelled;
  for (const std::string_view prefix : {"nvidia-", "cuda-", "lib"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.size() > 5 && name.substr(name.size() - 5).starts_with("-cu1")) name.remove_suffix(5);
  if (name == "runtime") return "cudart";
  if (is_one_of(name, {"nvcc", "nvcc-tools"})) return "nvcc";
  const LibraryInfo* library = library_info(name);
  return library == nullptr ? "" : library->component;
}

bool is_nvidia_library(std::string_view name) {
  return starts_with_any(
      name,
      {"libcudart",    "libcudadevrt", "libculibos",  "libcublas",        "libnvblas", "libcufft",
       "libcurand",    "libcusolver",  "libcusparse", "libnpp",           "libnvjpeg", "libnvrtc",
       "libnvJitLink", "libnvfatbin",  "libnvvm",     "libnvptxcompiler", "libcupti",  "libnvToolsExt",
       "libnvtx",      "libcufile",    "libcuinj",    "libaccinj",        "libnvperf", "libpcsamplingutil",
       "libnvgraph",   "libcufilt",    "libcudla",    "libcudnn",         "libnccl",   "libnvshmem",
       "libcutensor"});
}

bool is_nvidia_header(std::string_view name) {
  if (is_one_of(name,
                {"crt", "cub", "cuda", "cccl", "nv", "thrust", "cooperative_groups", "nvtx3", "nccl_device"}))
    return true;
  if (!name.ends_with(".h") && !name.ends_with(".hpp") && !name.ends_with(".cuh")) return false;
  return starts_with_any(name, {"cuda",
                                "cuComplex",
                                "cublas",
                                "cufft",
                                "curand",
                                "cusolver",
                                "cusparse",
                                "cupti",
                                "cufile",
                                "cudnn",
                                "cutensor",
                                "nccl",
                                "npp",
                                "nvblas",
                                "nvjpeg",
                                "nvrtc",
                                "nvJitLink",
                                "nvFatbin",
                                "nvPTX",
                                "nvTools",
                                "nvperf",
                                "nvgraph",
                                "nvfunctional",
                                "nvvm",
                                "nvml",
                                "nv_decode",
                                "builtin_types",
                                "channel_descriptor",
                                "common_functions",
                                "cooperative_groups",
                                "device_",
                                "driver_functions",
                                "driver_types",
                                "fatbinary",
                                "fatBinary",
                                "generated_",
                                "host_config",
                                "host_defines",
                                "library_types",
                                "math_constants",
                                "math_functions",
                                "mma.",
                                "sm_",
                                "surface_",
                                "texture_",
                                "vector_functions",
                                "vector_types"});
}

bool is_nvidia_tool(std::string_view name) {
  return is_one_of(name, {"nvcc",
                          "nvcc.profile",
                          "crt",
                          "ptxas",
                          "cudafe",
                          "cudafe++",
                          "fatbinary",
                          "nvlink",
                          "bin2c",
                          "cicc",
                          "__nvcc_device_query",
                          "cuobjdump",
                          "nvdisasm",
                          "nvprune",
                          "cu++filt",
                          "cuda-gdb",
                          "cuda-gdbserver",
                          "cuda-memcheck",
                          "compute-sanitizer",
                          "nvprof",
                          "ncu",
                          "nsys",
                          "tileiras"});
}

bool is_shared_library(std::string_view name) { return name.ends_with(".so") || contains(name, ".so."); }
std::string stem_of(std::string_view library_name) { return std::string(before(library_name, ".so")); }
Version suffix_of(std::string_view library_name) { return Version::leading(after(library_name, ".so.")); }

}  // namespace cudaenv
