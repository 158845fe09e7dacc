#include <cstdlib>

#include "base/error.hpp"
#include "selection/lock_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace cudaenv::selection;
  std::string text;
  try {
    text = lock_text(parse_lock({data, size}));
  } catch (const cudaenv::Error&) {
    return 0;
  }
  // What is accepted is never a path, a URL, an option or shell code, and reads back the same.
  const std::string_view body = cudaenv::after(text, "\n");
  if (body.find_first_of("/:$`;'\\") != std::string::npos || cudaenv::contains(body, "\"-")) std::abort();
  if (lock_text(parse_lock(text)) != text) std::abort();
  return 0;
}
