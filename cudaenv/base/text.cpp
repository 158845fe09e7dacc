#include "base/text.hpp"

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cstdint>

namespace cudaenv::inline base {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return includes(choices, text);
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

Strings split(std::string_view text, char separator) {
  Strings pieces;
  if (!text.empty()) boost::split(pieces, text, [separator](char c) { return c == separator; });
  return pieces;
}

Strings words(std::string_view text) {
  Strings found;
  boost::split(
      found, text, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }, boost::token_compress_on);
  std::erase(found, "");
  return found;
}

std::string join(const Strings& pieces, std::string_view separator) { return boost::join(pieces, separator); }

std::string_view trim(std::string_view text, std::string_view characters) {
  const std::size_t first = text.find_first_not_of(characters);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string lower(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) == 0x80) continue;
    const bool east_asian_wide = byte >= 0xe3 && byte <= 0xed;
    width += east_asian_wide ? 2 : 1;
  }
  return width;
}

std::string pad(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, display_width(text)), ' ');
}

std::optional<long long> parse_number(std::string_view text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  long long number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  std::string hex = fmt::format("{:012x}", (hash ^ hash >> 48U) & 0xffff'ffff'ffffU);
  std::ranges::reverse(hex);  // Stored names have the lowest digit first.
  return hex;
}

}  // namespace cudaenv::inline base
