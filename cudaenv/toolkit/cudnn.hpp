#pragma once

// cuDNN is a small front library that opens its parts by name.

#include "base/files.hpp"
#include "base/version.hpp"

namespace cudaenv::toolkit {

/// The sonames of the parts without which that major does not work, such as `libcudnn_ops.so.9`.
Strings required_cudnn_parts(int major_version);
/// cuDNN 9 opens a part by its whole version, as in `libcudnn_ops.so.9.10.2`, before it tries the soname.
/// This is that first name, or empty when the front library at `front` tries none.
std::string exact_cudnn_part_name(const fs::path& front, const std::string& soname);
/// The version that a part carries inside it, or else in its name.
Version cudnn_part_version(const fs::path& part);

}  // namespace cudaenv::toolkit
