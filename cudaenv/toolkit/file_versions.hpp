#pragma once

// Versions read from NVIDIA's headers and binaries, without running or loading them.

#include "base/version.hpp"
#include "compat/limits.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/contents.hpp"

namespace cudaenv::toolkit {

/// The header that holds a library's version macros, or an empty path.
fs::path version_header(const Contents& contents, const LibraryInfo& library);
Version header_version(const fs::path& header, const LibraryInfo& library);

/// From the text of `nvcc --version`, or from the same words inside the binary.
Version nvcc_version_in(std::string_view text);
Version nvcc_file_version(const fs::path& nvcc);
/// From the real file's name, when that has at least three fields.
Version file_name_version(const fs::path& library);
/// The version that the library itself carries; empty where that cannot be read.
Version embedded_version(const Contents& contents, const LibraryInfo& library);
/// The CUDA that an add-on was built with.
Version cuda_of_build(const Contents& contents, const LibraryInfo& library);

compat::CompilerLimits compiler_limits_in(std::string_view host_config);

}  // namespace cudaenv::toolkit
