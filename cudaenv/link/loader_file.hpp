#pragma once

// cudaenv's own file in /etc/ld.so.conf.d. NVIDIA's installers leave one there for each toolkit, and of two
// libraries with one soname the loader takes the first that is listed, wherever /usr/local/cuda points.

#include "base/files.hpp"

namespace cudaenv::link {

/// It sorts before `00-x.conf` and `000_cuda.conf`, both by bytes and in locales that ignore punctuation.
inline constexpr const char* loader_file = "/etc/ld.so.conf.d/0-000-cudaenv.conf";

/// Whether the loader's configuration names a folder that is reached through the link.
bool is_indexed_through(const fs::path& link);

/// What that file must hold once the link has moved; empty when NVIDIA's own files do all that is needed.
/// `libraries` is the new toolkit's folder as it is now, and `former` is where the toolkit that is behind the
/// link now will be. One of another CUDA major that the loader has only through the link is listed too.
std::string loader_file_for(const fs::path& link, const fs::path& libraries, const fs::path& former);

/// The configuration file that lists the folder of this library ahead of the link; or an empty path.
fs::path file_listing_ahead(const fs::path& library);

}  // namespace cudaenv::link
