#include "base/encoding.hpp"

#include <boost/endian/arithmetic.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>

#include "base/text.hpp"

namespace cudaenv::inline base {
namespace {

namespace utf = boost::locale::utf;
using boost::endian::big_uint16_t;
using boost::endian::little_uint16_t;
using boost::locale::conv::utf_to_utf;

/// The length of the well-formed character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  const char* cursor = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(cursor, text.data() + text.size());
  return point == utf::illegal || point == utf::incomplete ? 0
                                                           : static_cast<std::size_t>(cursor - text.data());
}

template <typename Unit>
std::string from_units(std::string_view bytes) {
  const auto* units = reinterpret_cast<const Unit*>(bytes.data());
  return utf_to_utf<char>(std::u16string(units, units + bytes.size() / 2));
}

/// PowerShell's `>` and Notepad save UTF-16. Latin-1's bytes are the first 256 code points.
std::string to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.find('\0') == 1) return from_utf16(bytes, std::endian::little);
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) return from_utf16(bytes, std::endian::big);
  const auto* units = reinterpret_cast<const unsigned char*>(bytes.data());
  return is_utf8(bytes) ? std::string(bytes) : utf_to_utf<char>(std::u16string(units, units + bytes.size()));
}

}  // namespace

std::string from_utf16(std::string_view bytes, std::endian order) {
  return order == std::endian::little ? from_units<little_uint16_t>(bytes) : from_units<big_uint16_t>(bytes);
}

bool is_utf8(std::string_view text) { return utf_to_utf<char>(text.begin(), text.end()) == text; }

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
      shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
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
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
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

}  // namespace cudaenv::inline base
