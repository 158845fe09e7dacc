#include <cstdlib>

#include "base/error.hpp"
#include "gpucode/reading.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  const auto copy = [&](std::string_view part) {
    if (!part.empty() && (part.begin() < bytes.begin() || part.end() > bytes.end())) std::abort();
    return std::string(part);
  };
  try {
    if (const auto code = cudaenv::gpucode::gpu_code_in(bytes, copy)) {
      if (const auto verdict = judge(*code, 86); verdict.lacking > verdict.total) std::abort();
    }
  } catch (const cudaenv::Error& error) {
    if (error.kind() != cudaenv::Error::Kind::bad_input) std::abort();
  }
  return 0;
}
