#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace cudaenv::inline base {

bool is_utf8(std::string_view text);
std::string from_utf16(std::string_view bytes, std::endian order);

/// A file as any editor saved it (BOM, UTF-16, Latin-1, CRLF, no-break spaces) as UTF-8 with LF.
/// Nothing when the bytes are not text.
std::optional<std::string> decode_text(std::string_view bytes);

/// Safe to show on a terminal: control characters and stray bytes become `\xNN`.
std::string printable(std::string_view text);

/// Percent-encoding whose result needs no quoting in any shell or file format.
std::string escape_bytes(std::string_view text);
std::optional<std::string> unescape_bytes(std::string_view text);

}  // namespace cudaenv::inline base
