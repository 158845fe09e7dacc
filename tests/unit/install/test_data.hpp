#pragma once

#include "base/places.hpp"

namespace cudaenv::install {

/// A file under tests/data. With ccache, `__FILE__` is relative to the build folder.
inline fs::path test_data(const std::string& name) {
  const fs::path source = __FILE__;
  const fs::path build = this_program().parent_path() / "../..";
  return (source.is_absolute() ? source : build / source).parent_path() / "../../data" / name;
}

}  // namespace cudaenv::install
