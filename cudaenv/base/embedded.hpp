#pragma once

#include <string_view>

namespace cudaenv::inline base {

/// A file that the build compiled in, by its path in the source tree. See cmake/embed.cmake.
std::string_view embedded_file(std::string_view path);

}  // namespace cudaenv::inline base
