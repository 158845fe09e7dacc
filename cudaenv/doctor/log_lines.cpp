#include <bit>
#include <boost/endian.hpp>

#include "base/encoding.hpp"
#include "doctor/log_reader.hpp"
#include "doctor/translations.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t longest_line = 16384;
constexpr std::size_t longest_prefix = 64;

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

/// How many bytes come before the first control byte. It tests eight at a time.
std::size_t plain_length(std::string_view bytes) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t at = 0;
  for (; at + sizeof ones <= bytes.size(); at += sizeof ones) {
    const std::uint64_t eight =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(&bytes[at]));
    const std::uint64_t low = eight & ones * 0x7f;
    const std::uint64_t controls = (~(low + ones * 0x60) | (low + ones)) & ~eight & ones * 0x80;
    if (controls != 0) return at + std::countr_zero(controls) / 8;
  }
  while (at < bytes.size() && !is_control(bytes[at])) ++at;
  return at;
}

/// The length of `[rank0]:`, `[1,0]<stderr>:` or `(Worker pid=12)` at the start of a line, or 0.
std::size_t bracket_length(std::string_view line) {
  const std::string_view head = line.substr(0, longest_prefix);
  const char opening = head.front();
  if (opening == '<') return starts_with_any(head, {"<stderr>:", "<stdout>:"}) ? 9 : 0;
  if (opening != '[' && opening != '(') return 0;
  const std::size_t end = head.find(opening == '[' ? ']' : ')');
  if (end == std::string_view::npos) return 0;
  const std::string_view inside = head.substr(0, end);
  if (opening == '[' ? !has_digit(inside) : !contains(inside, "pid=")) return 0;
  return head.substr(end + 1).starts_with(':') ? end + 2 : end + 1;
}

/// A first word such as `2026-01-02T03:04:05Z`, `#12` or `3:`; or nothing.
std::string_view numeric_word(std::string_view line) {
  if (!is_digit(line.front()) && line.front() != '#') return {};
  const std::string_view word = line.substr(0, std::min(line.find(' '), longest_prefix));
  const bool is_numeric = std::ranges::all_of(
      word, [](char c) { return (c >= '+' && c <= ':') || c == '#' || c == 'T' || c == 'Z'; });
  return is_numeric && has_digit(word) && word.size() < line.size() ? word : std::string_view();
}

/// Where the first colour code without its ESC starts, and its length. Some CI systems leave those.
std::pair<std::size_t, std::size_t> orphaned_colour(std::string_view line) {
  for (std::size_t at = line.find('['); at != std::string_view::npos; at = line.find('[', at + 1)) {
    std::size_t end = at + 1;
    while (end < line.size() && (is_digit(line[end]) || line[end] == ';')) ++end;
    if (end > at + 1 && end < line.size() && line[end] == 'm') return {at, end + 1 - at};
  }
  return {line.size(), 0};
}

std::string without_orphaned_colours(std::string_view line) {
  std::string kept;
  while (!line.empty()) {
    const auto [start, length] = orphaned_colour(line);
    kept += line.substr(0, start);
    line.remove_prefix(start + length);
  }
  return kept;
}

/// For output that a program has quoted, as JSON logs, notebooks and Python's `b'...'` do, even twice over.
/// Only ASCII's letters and digits matter to a message, so a character that is given by number is a space.
std::string without_backslashes(std::string_view line) {
  std::string plain;
  for (std::size_t at = line.find('\\'); at != std::string_view::npos; at = line.find('\\')) {
    plain += line.substr(0, at);
    line.remove_prefix(std::min(line.find_first_not_of('\\', at), line.size()));
    const char kind = line.empty() ? '\0' : line.front();
    const std::size_t length = kind == 'u' ? 5 : (kind == 'x' ? 3 : 1);
    const bool is_whole =
        length <= line.size() && line.find_first_not_of("0123456789abcdefABCDEF", 1) >= length;
    if (!is_whole || !contains("nrtux", {&kind, 1})) continue;
    plain += kind == 'n' ? '\r' : ' ';
    line.remove_prefix(length);
  }
  return plain.append(line);
}

}  // namespace

void LogLines::clean(std::string_view bytes, std::string& text) {
  if (mark_.empty()) mark_ = bytes.substr(0, 2);
  std::string decoded;
  if (mark_ == "\xff\xfe" || mark_ == "\xfe\xff") {
    // Only as far as the last NUL, since other programs append 8-bit text to such a log.
    const std::size_t wide = std::min(bytes.rfind('\0') + 2, bytes.size()) / 2 * 2;
    decoded = from_utf16(bytes.substr(0, wide), mark_[0] == '\xff' ? std::endian::little : std::endian::big);
    bytes = decoded.append(bytes, wide);
  }
  while (!bytes.empty()) {
    if (within_ != Within::text) {
      take(bytes.front(), text);
      bytes.remove_prefix(1);
      continue;
    }
    const std::string_view room = bytes.substr(0, longest_line - line_.size());
    const std::size_t plain = plain_length(room);
    if (line_.empty() && plain < room.size() && room[plain] == '\n') {
      flush(room.substr(0, plain), '\n', text);
      bytes.remove_prefix(plain + 1);
      continue;
    }
    if (plain > 0) line_.append(bytes.substr(0, plain));
    bytes.remove_prefix(plain);
    if (line_.size() >= longest_line) {
      flush(line_, '\0', text);
    } else if (!bytes.empty()) {
      take(bytes.front(), text);
      bytes.remove_prefix(1);
    }
  }
}

void LogLines::take(char byte, std::string& text) {
  if (byte == '\n' || byte == '\r') {
    within_ = Within::text;
    flush(line_, byte, text);
  } else if (byte == '\x1b') {
    within_ = Within::escape;
  } else if (within_ != Within::text && byte != '\0') {
    skip_escape(byte);
  } else if (byte == '\t') {
    line_ += ' ';
  }
}

void LogLines::skip_escape(char byte) {
  if (within_ == Within::escape) {
    if (byte == '[') {
      within_ = Within::sequence;
    } else if (contains("]P_^X", {&byte, 1})) {
      within_ = Within::string;
    } else if (byte < ' ' || byte > '/') {
      within_ = Within::text;
    }
  } else if (within_ == Within::sequence ? byte >= '@' : byte == '\a') {
    within_ = Within::text;
  }
}

std::string_view LogLines::without_prefixes(std::string_view line) {
  bool numbered = false;
  while (!line.empty() && !is_letter(line.front())) {
    // Bytes above ASCII cover byte order marks and the boxes that pip and rich draw.
    const bool is_margin = line.front() == ' ' || line.front() == '|' || (line.front() & 0x80) != 0;
    std::size_t length = is_margin ? 1 : bracket_length(line);
    if (length == 0) {
      length = numeric_word(line).size();
      numbered = numbered || length > 0;
      // On its own, `12:` is more likely the end of a wrapped soname than a rank.
      if (length < 8 && !last_was_numbered_) break;
    }
    if (length == 0) break;
    line.remove_prefix(length);
  }
  last_was_numbered_ = numbered;
  return line;
}

void LogLines::flush(std::string_view line, char ending, std::string& text) {
  if (!line.empty()) {
    if (line.find('\\') != std::string_view::npos) line = line_ = without_backslashes(line);
    if (orphaned_colour(line).second > 0) line = line_ = without_orphaned_colours(line);
    if (!continues_line_) line = without_prefixes(line);
    if (ending != '\0') line = line.substr(0, line.find_last_not_of(' ') + 1);
    if (const Translation* known = translation_ending(line)) {
      text += line.substr(0, line.size() - known->local.size());
      line = known->english;
    }
    text += line;
    line_.clear();
  }
  continues_line_ = ending == '\0';
  if (ending == '\n' && text.ends_with('\r')) text.pop_back();
  if (ending != '\0') text += ending;
  if (ending == '\n') ++count_;
}

}  // namespace cudaenv::doctor
