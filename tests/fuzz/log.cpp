#include <cstdlib>

#include "doctor/log_reader.hpp"

namespace {

std::string summary_of(std::string_view bytes, std::size_t chunk) {
  cudaenv::doctor::LogReader reader;
  for (std::size_t at = 0; at < bytes.size(); at += chunk) reader.read(bytes.substr(at, chunk));
  std::string summary;
  for (const cudaenv::doctor::LogMatch& match : reader.finish()) {
    if (std::ranges::any_of(match.text, cudaenv::is_control)) std::abort();
    if (match.subject.find_first_of(" /$`;'\"\\\n") != std::string::npos) std::abort();
    summary += fmt::format("{}{}{}", match.line, match.family->meaning, match.subject);
  }
  return summary;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string bytes(data, size);
  // Some inputs are moved to where the reader's window slides.
  if (size % 16 == 0) bytes.insert(0, 65536 - size / 2, '.');
  if (summary_of(bytes, bytes.size() + 1) != summary_of(bytes, size % 61 + 1)) std::abort();
  return 0;
}
