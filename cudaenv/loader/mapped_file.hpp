#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/files.hpp"

namespace cudaenv::loader {

/// A regular file's bytes, paged in as they are touched. Empty when it cannot be read.
class MappedFile : boost::noncopyable {
 public:
  explicit MappedFile(const fs::path& path);
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

/// The part of `bytes` that lies in the range. Offsets come from untrusted files.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size = UINT64_MAX) {
  return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

template <typename Record>
std::optional<Record> record_at(std::string_view bytes, std::uint64_t offset) {
  const std::string_view raw = slice(bytes, offset, sizeof(Record));
  if (raw.size() != sizeof(Record)) return std::nullopt;
  Record record{};
  std::memcpy(&record, raw.data(), sizeof(Record));
  return record;
}

/// The NUL-terminated text at `offset`, cut at 64 KiB.
inline std::string_view text_at(std::string_view bytes, std::uint64_t offset) {
  const std::string_view rest = slice(bytes, offset, 65536);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace cudaenv::loader
