#include "loader/elf.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  const auto must_be_inside = [&](std::string_view part) {
    if (!part.empty() && (part.begin() < bytes.begin() || part.end() > bytes.end())) std::abort();
  };
  const cudaenv::loader::Elf elf(bytes);
  elf.processor();
  elf.truncated();
  elf.linkage();
  elf.needed_versions();
  elf.defined_versions();
  must_be_inside(elf.section(".rodata"));
  must_be_inside(elf.exported("answer"));
  for (const cudaenv::loader::ElfSymbol& symbol : elf.symbols()) {
    must_be_inside(symbol.name);
    must_be_inside(symbol.version);
  }
  return 0;
}
