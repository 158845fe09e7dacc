#include "loader/elf.hpp"

#include <gnu/lib-names.h>

#include <random>

#include "loader/search.hpp"
#include "testing.hpp"

namespace cudaenv::loader {
namespace {

std::string maths_library() { return read_or_empty(LibrarySearch(Environment()).find(LIBM_SO), 1U << 26U); }

TEST_CASE("an ELF file gives its names, symbols and versions") {
  const std::string bytes = maths_library();
  const Elf elf(bytes);
  REQUIRE(elf.valid());
  CHECK_FALSE(elf.truncated());
  CHECK(elf.linkage().soname == LIBM_SO);
  CHECK(includes(elf.linkage().needed, LIBC_SO));
  CHECK_FALSE(elf.exported("nextafter").empty());
  CHECK(elf.exported("cudaMalloc").empty());
  CHECK(includes(elf.defined_versions(), "GLIBC_2.27"));
  CHECK(includes(elf.needed_versions()[LIBC_SO], "GLIBC_PRIVATE"));
  CHECK(std::ranges::any_of(elf.symbols(), [](const ElfSymbol& symbol) {
    return symbol.name == "expf" && symbol.version == "GLIBC_2.27" && symbol.defined;
  }));
}

TEST_CASE("an ELF file cut anywhere is seen to be cut") {
  const std::string bytes = maths_library();
  for (std::size_t size = 0; size < bytes.size(); size += size / 8 + 1) {
    const Elf elf(std::string_view(bytes).substr(0, size));
    CHECK(elf.valid() == (size >= sizeof(Elf64_Ehdr)));
    CHECK((!elf.valid() || elf.truncated()));
  }
}

TEST_CASE("a damaged ELF file yields only views of its own bytes") {
  const std::string whole = maths_library();
  std::mt19937 chance(1);
  for (int round = 0; round < 100; ++round) {
    std::string bytes = whole;
    for (int hit = 0; hit < 20; ++hit) bytes[16 + chance() % 1000] = static_cast<char>(chance());
    CHECK(std::ranges::all_of(Elf(bytes).symbols(), [&](const ElfSymbol& symbol) {
      return symbol.name.empty() ||
             (symbol.name.begin() >= bytes.data() && symbol.name.end() <= bytes.data() + bytes.size());
    }));
  }
}

}  // namespace
}  // namespace cudaenv::loader
