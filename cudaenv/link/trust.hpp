#pragma once

#include "base/files.hpp"

namespace cudaenv::link {

/// Why these files, and all under them, are unfit for everyone on the machine to load code from: someone
/// other than root can change one, through any parent or link, or others cannot read one. Empty when
/// they are fit. The parents of `link` are passed over, since whoever can change those has the link anyway.
std::string sharing_obstacle(const Paths& paths, const fs::path& link);

}  // namespace cudaenv::link
