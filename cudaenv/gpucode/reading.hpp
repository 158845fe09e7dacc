#pragma once

#include <functional>

#include "base/files.hpp"
#include "gpucode/gpu_code.hpp"

namespace cudaenv::gpucode {

/// Copies a part of a file's bytes.
using Copy = std::function<std::string(std::string_view part)>;

/// Of a library, program, object, static library, fatbin, cubin or PTX; nothing for other bytes. Throws bad
/// input when they are damaged. The GPU code itself is reached only through `copy`.
std::optional<GpuCode> gpu_code_in(std::string_view bytes, const Copy& copy);
/// The same for a file, in memory that does not grow with it. The error names the file.
std::optional<GpuCode> gpu_code_of(const fs::path& file);

/// Whether a file's first bytes are those of the kinds above. PTX must have its suffix too.
bool is_built_file(const fs::path& file);

}  // namespace cudaenv::gpucode
