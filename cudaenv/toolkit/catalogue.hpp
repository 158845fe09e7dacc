#pragma once

// What NVIDIA's files are called.

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "compat/version.hpp"

namespace cudaenv {

struct LibraryInfo {
  std::string_view component;  ///< The key in the registry and in reports.
  std::string_view title;
  std::string_view stem;  ///< The file name before `.so`.
  std::string_view header;
  std::string_view macro;  ///< The start of the header's version macros.
};

std::span<const LibraryInfo> known_libraries();
/// Null for a component that is not a library.
const LibraryInfo* library_info(std::string_view component);
std::string title_of(std::string_view component);

inline constexpr std::array<std::string_view, 2> addon_components{"cudnn", "nccl"};
/// `cudnn` or `nccl` for one of their libraries or headers, otherwise empty.
std::string_view addon_owning(std::string_view file_name);
/// The component of a conda package or a wheel, such as `cuda-cudart` or `nvidia_cublas_cu12`; or empty.
std::string_view component_of_package(std::string_view package);

/// These pick NVIDIA's files out of a folder that holds other software too.
bool is_nvidia_library(std::string_view name);
bool is_nvidia_header(std::string_view name);
bool is_nvidia_tool(std::string_view name);

bool is_shared_library(std::string_view name);
/// `libcudnn` for `libcudnn.so.9.1`.
std::string stem_of(std::string_view library_name);
/// 9.1 for `libcudnn.so.9.1`.
Version suffix_of(std::string_view library_name);

}  // namespace cudaenv
