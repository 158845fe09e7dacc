#include "loader/loader_cache.hpp"

#include "loader/mapped_file.hpp"

namespace cudaenv::loader {
namespace {

constexpr std::string_view old_magic = "ld.so-1.7.0";
constexpr std::string_view new_magic = "glibc-ld.so.cache1.1";
constexpr std::size_t old_header_size = 16;
constexpr std::size_t old_entry_size = 12;
constexpr std::size_t new_header_size = 48;

struct CacheEntry {
  std::int32_t flags;
  std::uint32_t name;
  std::uint32_t path;
  std::uint32_t os_version;
  std::uint64_t hardware;
};

/// glibc before 2.32 writes the old table first.
std::string_view skip_old_table(std::string_view cache) {
  if (!cache.starts_with(old_magic)) return cache;
  const std::uint64_t count = record_at<std::uint32_t>(cache, old_header_size - 4).value_or(0);
  return slice(cache, (old_header_size + count * old_entry_size + 7) / 8 * 8);
}

void read_configuration(const fs::path& file, const fs::path& left_out, Paths& folders, int depth) {
  if (depth > 8 || file == left_out) return;
  for (const std::string& line : split(read_or_empty(file), '\n')) {
    const std::string_view entry = trim(before(line, "#"));
    if (entry.starts_with('/')) add_once(folders, absolute_path(std::string(entry)));
    const Strings parts = words(entry);
    if (parts.empty() || parts[0] != "include") continue;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const fs::path start = parts[i].starts_with('/') ? "/" : file.parent_path();
      for (const fs::path& included : expand(start, trim(parts[i], "/")))
        read_configuration(included, left_out, folders, depth + 1);
    }
  }
}

}  // namespace

Paths cached_libraries(std::string_view cache, std::string_view name) {
  cache = skip_old_table(cache);
  if (!cache.starts_with(new_magic)) return {};
  const std::uint64_t count = record_at<std::uint32_t>(cache, new_magic.size()).value_or(0);
  const std::string terminated = std::string(name) + '\0';
  Paths paths;
  for (std::uint64_t index = 0; index < count && paths.size() < 256; ++index) {
    const auto entry = record_at<CacheEntry>(cache, new_header_size + index * sizeof(CacheEntry));
    if (!entry) break;
    if (entry->hardware == 0 && slice(cache, entry->name).starts_with(terminated)) {
      paths.emplace_back(std::string(text_at(cache, entry->path)));
    }
  }
  return paths;
}

Paths configured_library_folders(const fs::path& configuration, const fs::path& left_out) {
  Paths folders;
  read_configuration(configuration, left_out, folders, 0);
  return folders;
}

}  // namespace cudaenv::loader
