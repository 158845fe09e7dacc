#include "toolkit/catalogue.hpp"

#include "base/text.hpp"

namespace cudaenv::toolkit {
namespace {

bool has_any_prefix(std::string_view name, const Strings& prefixes) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); });
}

}  // namespace

const LibraryInfo* library_info(std::string_view component) {
  const auto found = std::ranges::find(known_libraries(), component, &LibraryInfo::component);
  return found == known_libraries().end() ? nullptr : &*found;
}

std::string title_of(std::string_view component) {
  const LibraryInfo* library = library_info(component);
  return std::string(library == nullptr ? component : library->title);
}

const Strings& addon_components() {
  static const Strings components = [] {
    Strings found;
    for (const LibraryInfo& library : known_libraries()) {
      if (library.addon) found.emplace_back(library.component);
    }
    return found;
  }();
  return components;
}

std::string addon_titles() {
  Strings titles;
  std::ranges::transform(addon_components(), std::back_inserter(titles), title_of);
  return join(titles, " or ");
}

std::string_view addon_owning(std::string_view file_name) {
  if (file_name.starts_with("lib")) file_name.remove_prefix(3);
  for (const LibraryInfo& library : known_libraries()) {
    const std::string_view start = library.stem.substr(3);
    if (!library.addon || !file_name.starts_with(start)) continue;
    // A longer word, as in libcutensornet, is another product.
    const std::string_view rest = file_name.substr(start.size());
    if (rest.empty() || rest[0] < 'a' || rest[0] > 'z') return library.component;
  }
  return {};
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
  static const Strings starts = words(
      "cudart cudadevrt culibos cublas nvblas cufft curand cusolver cusparse npp nvjpeg nvrtc nvJitLink "
      "nvfatbin nvvm nvptxcompiler cupti nvToolsExt nvtx cufile cuinj accinj nvperf pcsamplingutil nvgraph "
      "cufilt cudla nvshmem cutensor");
  return name.starts_with("lib") && (has_any_prefix(name.substr(3), starts) || !addon_owning(name).empty());
}

bool is_nvidia_header(std::string_view name) {
  static const Strings starts = words(
      "cuda cuComplex cublas cufft curand cusolver cusparse cupti cufile cutensor npp nvblas nvjpeg nvrtc "
      "nvJitLink nvFatbin nvPTX nvTools nvperf nvgraph nvfunctional nvvm nvml nv_decode builtin_types "
      "channel_descriptor common_functions cooperative_groups device_ driver_functions driver_types "
      "fatbinary fatBinary generated_ host_config host_defines library_types math_constants math_functions "
      "mma. sm_ surface_ texture_ vector_functions vector_types");
  const bool is_header = name.ends_with(".h") || name.ends_with(".hpp") || name.ends_with(".cuh");
  if (!addon_owning(name).empty()) return is_header || !contains(name, ".");
  return is_header
             ? has_any_prefix(name, starts)
             : is_one_of(name, {"crt", "cub", "cuda", "cccl", "nv", "thrust", "cooperative_groups", "nvtx3"});
}

bool is_nvidia_tool(std::string_view name) {
  static const Strings tools = words(
      "nvcc nvcc.profile crt ptxas cudafe cudafe++ fatbinary nvlink bin2c cicc __nvcc_device_query cuobjdump "
      "nvdisasm nvprune cu++filt cuda-gdb cuda-gdbserver cuda-memcheck compute-sanitizer nvprof ncu nsys "
      "tileiras");
  return includes(tools, name);
}

bool is_shared_library(std::string_view name) { return name.ends_with(".so") || contains(name, ".so."); }
std::string stem_of(std::string_view library_name) { return std::string(before(library_name, ".so")); }
Version suffix_of(std::string_view library_name) { return Version::leading(after(library_name, ".so.")); }

}  // namespace cudaenv::toolkit
