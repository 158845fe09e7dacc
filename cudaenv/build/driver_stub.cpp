#include "build/driver_stub.hpp"

#include <set>

#include "base/process.hpp"
#include "base/writing.hpp"

namespace cudaenv::build {

void make_driver_stub(const fs::path& file, const fs::path& header, const fs::path& compiler,
                      const Environment& environment) {
  std::string text = read_or_empty(header, 1U << 24U);
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  std::set<std::string> names;
  for (const std::string& word : words(text)) {
    if (word.size() < 3 || !word.starts_with("cu") || std::isupper(word[2]) == 0) continue;
    // The header's macros add these for a default stream per thread.
    for (const char* suffix : {"", "_ptds", "_ptsz"}) names.insert(word + suffix);
  }
  std::string source = "static int stub(void) { return 34; /* CUDA_ERROR_STUB_LIBRARY */ }\n";
  for (const std::string& name : names)
    source += fmt::format("int {}(void) __attribute__((alias(\"stub\")));\n", name);
  const TemporaryFolder folder(file.parent_path());
  write_new_file(folder.path() / "stub.c", source);
  run({.command = {compiler.string(), "-xc", "stub.c", "-shared", "-fPIC", "-nostdlib",
                   "-Wl,-soname,libcuda.so.1", "-o", file.string()},
       .environment = environment,
       .folder = folder.path()});
}

}  // namespace cudaenv::build
