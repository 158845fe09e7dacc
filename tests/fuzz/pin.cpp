#include "selection/pin.hpp"

#include <cstdlib>

#include "base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string text;
  try {
    text = cudaenv::selection::parse_pin({data, size}).text();
  } catch (const cudaenv::Error& error) {
    if (error.kind() != cudaenv::Error::Kind::bad_input) std::abort();
    return 0;
  }
  // What is accepted is never a path or shell code, and reads back the same.
  if (text.find_first_of("/$`;'\"\\\n") != std::string::npos) std::abort();
  if (cudaenv::selection::parse_pin(text).text() != text) std::abort();
  return 0;
}
