#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace cudaenv::loader {

/// The paths that an `ld.so.cache` lists for `name`, best first. Any bytes are safe.
Paths cached_libraries(std::string_view cache, std::string_view name);

/// The folders that `ldconfig` indexes by a configuration file and those it includes.
Paths configured_library_folders(const fs::path& configuration = "/etc/ld.so.conf",
                                 const fs::path& left_out = {});

}  // namespace cudaenv::loader
