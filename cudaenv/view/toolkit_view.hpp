#pragma once

#include "toolkit/install.hpp"
#include "view/store.hpp"

namespace cudaenv::view {

using toolkit::Combination;

/// A copy, so that it outlives this installation of cudaenv. See shims/launcher.cpp.
void write_launcher(const fs::path& path);

/// Whether the toolkit's own tree can be CUDA_HOME.
bool works_in_place(const Combination& combination);
/// Its name depends only on the sources' roots, X.Y, the add-ons' majors and the processor, since
/// builds record it. The plan refers to `combination`.
ViewPlan toolkit_view(const Combination& combination);
/// The CUDA_HOME that presents a combination, built if need be.
fs::path home_of(const Combination& combination, const Places& places);
/// A file that someone copied into a view, as tutorials tell people to do with cuDNN; or an empty path.
fs::path file_added_to(const fs::path& view);

}  // namespace cudaenv::view
