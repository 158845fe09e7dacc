#include "base/encoding.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <charconv>

#include "base/text.hpp"

namespace cudaenv {
namespace {

namespace utf = boost::locale::utf;

/// The length of the well-formed character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  const char* cursor = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(cursor, text.data() + text.size());
  return point == utf::illegal || point == utf::incomplete ? 0
                                                           : static_cast<std::size_t>(cursor - text.data());
}

std::string hex_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return {"0123456789ABCDEF"[byte >> 4U], "0123456789ABCDEF"[byte & 15U]};
}

/// Reads units of one or two bytes.
std::string widen(std::string_view bytes, std::size_t unit_size, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + unit_size <= bytes.size(); at += unit_size) {
    const unsigned first = static_cast<unsigned char>(bytes[at]);
    const unsigned second = unit_size == 2 ? static_cast<unsigned char>(bytes[at + 1]) : 0;
    units += static_cast<char16_t>(big_endian ? first << 8U | second : second << 8U | first);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string to_utf8(std::string_view bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return widen(bytes, 2, false);
    if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return widen(bytes, 2, true);
  }
  return is_utf8(bytes) ? std::string(bytes) : widen(bytes, 1, false);
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::optional<std::string> decode_text(std::string_view bytes) {
  std::string text = replace_all(replace_all(to_utf8(bytes), "\r\n", "\n"), "\r", "\n");
  for (const char* invisible : {"\ufeff", "\u200b"}) text = replace_all(text, invisible, "");
  for (const char* space : {"\u00a0", "\u202f", "\u3000"}) text = replace_all(text, space, " ");
  if (text.ends_with('\x1a')) text.pop_back();  // DOS end-of-file mark
  if (std::ranges::any_of(text, [](char c) { return is_control(c) && c != '\n' && c != '\t'; })) {
    return std::nullopt;
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    std::size_t length = character_length(text);
    const bool c1_control = length == 2 && text[0] == '\xc2' && static_cast<unsigned char>(text[1]) < 0xa0;
    if (length == 0 || c1_control || is_control(text[0])) {
      shown += "\\x" + hex_byte(text[0]);
      length = 1;
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::string escape_bytes(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (is_letter(c) || is_digit(c) || c == '/' || c == '.' || c == '_' || c == '-') {
      escaped += c;
    } else {
      escaped += '%' + hex_byte(c);
    }
  }
  return escaped;
}

std::optional<std::string> unescape_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%')) {
    if (at + 3 > text.size()) return std::nullopt;
    unsigned byte = 0;
    const char* digits = text.data() + at + 1;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2 || byte == 0) return std::nullopt;
    bytes.append(text.substr(0, at)).push_back(static_cast<char>(byte));
    text.remove_prefix(at + 3);
  }
  return bytes.append(text);
}

}  // namespace cudaenv
