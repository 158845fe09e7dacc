#include "loader/loader_cache.hpp"

#include "base/writing.hpp"
#include "testing.hpp"

namespace cudaenv::loader {
namespace {

std::string word(std::uint32_t number) { return {reinterpret_cast<const char*>(&number), 4}; }

/// Each path is listed under its file name. One under glibc-hwcaps gets hardware bits.
std::string cache_of(const Strings& paths) {
  std::string table = "glibc-ld.so.cache1.1" + word(paths.size()) + std::string(24, '\0');
  std::string names;
  for (const std::string& path : paths) {
    const std::size_t at = 48 + 24 * paths.size() + names.size();
    table += word(0x303) + word(at + path.rfind('/') + 1) + word(at) + word(0) + word(0) +
             word(contains(path, "hwcaps") ? 1 : 0);
    names += path + '\0';
  }
  return table + names;
}

TEST_CASE("the loader's cache gives each copy of exactly that name, in order") {
  const std::string cache = cache_of(
      {"/glibc-hwcaps/libcudart.so.12", "/a/libcudart.so.12", "/a/libcudart.so", "/b/libcudart.so.12"});
  const Paths both{"/a/libcudart.so.12", "/b/libcudart.so.12"};
  CHECK(cached_libraries(cache, "libcudart.so.12") == both);
  CHECK(cached_libraries(cache, "libcudart.so") == Paths{"/a/libcudart.so"});
  CHECK(cached_libraries(cache, "libcudart.so.1").empty());
  const std::string old_table = std::string("ld.so-1.7.0\0", 12) + word(1) + std::string(16, '\0');
  CHECK(cached_libraries(old_table + cache, "libcudart.so.12") == both);
  for (std::size_t size = 0; size < 48 + 24 * 4; ++size)
    CHECK(cached_libraries(cache.substr(0, size), "libcudart.so.12").empty());
}

TEST_CASE("the loader's configuration is read through includes, even circular ones") {
  const TemporaryFolder folder("/tmp");
  write_new_file(folder.path() / "main", "/first/ # why\ninclude *.conf\n/last\n");
  write_new_file(folder.path() / "a.conf", "# only this\n/second\ninclude a.conf\n");
  CHECK(configured_library_folders(folder.path() / "main") == Paths{"/first", "/second", "/last"});
}

}  // namespace
}  // namespace cudaenv::loader
