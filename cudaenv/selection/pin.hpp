#pragma once

// `.cuda-version`. It arrives with untrusted repositories, so it is only ever parsed as a request.

#include "base/files.hpp"
#include "selection/request.hpp"

namespace cudaenv::selection {

inline constexpr const char* pin_name = ".cuda-version";

/// The nearest pin from `folder` upwards, or an empty path.
fs::path find_pin(const fs::path& folder);
/// These throw bad input; read_pin's names the file.
Request parse_pin(std::string_view bytes);
Request read_pin(const fs::path& file);
/// A link at that name is replaced, never written through.
void write_pin(const fs::path& file, const Request& request);

}  // namespace cudaenv::selection
