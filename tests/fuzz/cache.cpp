#include <cstdlib>

#include "loader/loader_cache.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  for (const char* name : {"libc.so.6", "libanswer.so.1", ""}) {
    for (const cudaenv::fs::path& path : cudaenv::loader::cached_libraries(bytes, name)) {
      if (!cudaenv::contains(bytes, path.string())) std::abort();
    }
  }
  return 0;
}
