#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaenv::inline base {

using Strings = std::vector<std::string>;

template <typename Range, typename Item>
bool includes(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

template <typename Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (!includes(items, item)) items.push_back(item);
}

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);

/// Keeps empty pieces; empty text has no pieces.
Strings split(std::string_view text, char separator);
/// The runs between ASCII white space.
Strings words(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// What follows the first `marker`, or nothing.
std::string_view after(std::string_view text, std::string_view marker);
/// What precedes the first `marker`, or all of it.
std::string_view before(std::string_view text, std::string_view marker);
/// Pads with spaces to `width` terminal columns.
std::string pad(std::string_view text, std::size_t width);
std::size_t display_width(std::string_view text);

/// The whole of `text` as a non-negative decimal number.
std::optional<long long> parse_number(std::string_view text);
/// A short stable digest for file names and change detection. Not cryptographic.
std::string digest(std::string_view text);

}  // namespace cudaenv::inline base

/// Paths and versions format as their `string()`.
template <typename Item>
requires requires(const Item& item) { item.string(); }
struct fmt::formatter<Item> : fmt::formatter<std::string_view> {
  auto format(const Item& item, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(item.string(), context);
  }
};
