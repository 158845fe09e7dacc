#pragma once

#include "base/places.hpp"
#include "python/interpreter.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::activation {

using python::Python;

/// A folder of links to the Python environment's own NVIDIA libraries, with their unversioned names, to
/// go ahead of the toolkit. Its cudart is left out when the toolkit has a newer one of the same soname.
/// Empty when there are no such libraries.
fs::path wheel_view(const Python& python, const toolkit::Install& toolkit, const Places& places);

/// The wheel libraries that hide a newer one of the toolkit's, such as `cuBLAS 12.1.3.1`.
Strings older_wheel_libraries(const Python& python, const toolkit::Combination& combination);

}  // namespace cudaenv::activation
