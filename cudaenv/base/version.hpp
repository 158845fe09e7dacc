#pragma once

#include <array>
#include <compare>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace cudaenv::inline base {

/// Up to five dotted numbers, compared field by field: 12.10 is above 12.9. May be empty, for unknown.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<int> fields);

  /// All of `text`, or nothing.
  static std::optional<Version> parse(std::string_view text);
  /// The version that `text` starts with; empty when it starts with none.
  static Version leading(std::string_view text);
  /// The first version in `text` that has a dot.
  static Version first_dotted(std::string_view text);
  /// From the integers that the libraries report: 12040 is CUDA 12.4, and any other's 21403 is 2.14.3.
  static Version from_cuda_code(long long code);
  static Version from_code(long long code);

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  /// A field, or 0 past the end.
  int operator[](std::size_t index) const { return index < size_ ? fields_.at(index) : 0; }
  Version head(std::size_t count) const;
  /// X.Y
  Version release() const { return head(2); }
  bool starts_with(const Version& prefix) const { return head(prefix.size_) == prefix; }
  /// Whether the fields that both have are equal.
  bool agrees_with(const Version& other) const { return head(other.size_) == other.head(size_); }
  std::string string() const;

  auto operator<=>(const Version&) const = default;

 private:
  std::array<int, 5> fields_{};
  std::size_t size_ = 0;
};

}  // namespace cudaenv::inline base
