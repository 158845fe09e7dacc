#pragma once

#include <string>
#include <string_view>

namespace cudaenv {

/// The loaded kernel module's version as NVIDIA spells it, such as 550.54.14; empty when there is none.
/// Jetson numbers its driver in another series, so there it is empty too.
std::string kernel_driver_version();
/// From the text of /proc/driver/nvidia/version.
std::string driver_version_in(std::string_view text);

}  // namespace cudaenv
