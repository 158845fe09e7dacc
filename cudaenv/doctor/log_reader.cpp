#include "doctor/log_reader.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t window_size = 65536;
constexpr std::size_t quoted_margin = 160;
constexpr std::uint64_t lines_of_one_message = 3;

/// The end of a pattern's anchor, in the form of `LogReader::recent_`.
struct AnchorEnd {
  const MessageFamily* family;
  const Pattern* pattern;
  std::uint64_t letters = 0;
  std::uint64_t mask = 0;
};

constexpr unsigned bucket_bits = 13;
std::uint64_t with_letter(std::uint64_t letters, char c) { return letters << 8U | (c | 0x20U); }
/// By the last four letters, which every anchor has.
std::size_t bucket_of(std::uint64_t letters) {
  return static_cast<std::uint32_t>(letters * 2654435761U) >> (32 - bucket_bits);
}

/// A hash table of every pattern, so that the log is read once for them all.
std::vector<std::vector<AnchorEnd>> hash_anchors() {
  std::vector<std::vector<AnchorEnd>> buckets(1U << bucket_bits);
  for (const MessageFamily& family : message_families()) {
    for (const Pattern& pattern : family.patterns) {
      AnchorEnd end{&family, &pattern};
      for (const char c : pattern.anchor())
        end = {&family, &pattern, with_letter(end.letters, c), end.mask << 8U | 0xffU};
      buckets[bucket_of(end.letters)].push_back(end);
    }
  }
  return buckets;
}

/// The lines that hold a match, cut short and joined.
std::string quotation(std::string_view text, const Pattern::Match& match) {
  const std::size_t line_start = text.find_last_of("\r\n", match.start) + 1;
  const std::size_t start = std::max(line_start, match.start - std::min(match.start, quoted_margin));
  const std::size_t matched = std::max(match.start, match.end);
  const std::size_t end = std::min(text.find_first_of("\r\n", matched), matched + quoted_margin);
  return join(words(text.substr(start, end - start)), " ");
}

}  // namespace

void LogReader::read(std::string_view bytes) {
  for (bytes_ += bytes; bytes_.size() >= window_size; bytes_.erase(0, window_size)) {
    lines_.clean({bytes_.data(), window_size}, text_);
    if (text_.size() < window_size) continue;
    scan_to(text_.size() - Pattern::reach);
    const std::size_t done = scanned_ - Pattern::reach;
    lines_before_ += std::ranges::count(std::string_view(text_).substr(0, done), '\n');
    text_.erase(0, done);
    scanned_ -= done;
  }
}

void LogReader::scan_to(std::size_t end) {
  static const std::vector<std::vector<AnchorEnd>> buckets = hash_anchors();
  std::uint64_t recent = recent_;
  for (std::size_t at = scanned_; at < end; ++at) {
    if (!is_letter_or_digit(text_[at])) continue;
    recent = with_letter(recent, text_[at]);
    for (const AnchorEnd& anchor : buckets[bucket_of(recent)]) {
      if ((recent & anchor.mask) == anchor.letters) try_pattern(*anchor.family, *anchor.pattern, at + 1);
    }
  }
  recent_ = recent;
  scanned_ = end;
}

void LogReader::try_pattern(const MessageFamily& family, const Pattern& pattern, std::size_t anchor_end) {
  if (std::ranges::count(matches_, &family, &LogMatch::family) > 0) return;
  const std::size_t earliest = anchor_end - std::min(anchor_end, Pattern::reach / 2);
  std::size_t start = anchor_end;
  for (std::size_t left = pattern.anchor().size(); left > 0 && start > earliest;)
    left -= is_letter_or_digit(text_[--start]) ? 1 : 0;
  std::optional<Pattern::Match> match = pattern.match(text_, start);
  if (!match) return;
  const auto lines = std::ranges::count(std::string_view(text_).substr(0, match->start), '\n');
  matches_.push_back({&family, lines_before_ + lines + 1, quotation(text_, *match), match->subject});
}

std::vector<LogMatch> LogReader::finish() {
  lines_.clean(bytes_, text_);
  lines_.finish(text_);
  scan_to(text_.size());
  // Where one message fits several families, the most specific goes first.
  const auto order = [&](const LogMatch& match) {
    std::uint64_t line = match.line;
    for (const LogMatch& other : matches_) {
      if (other.line + lines_of_one_message >= match.line) line = std::min(line, other.line);
    }
    return std::tuple(match.family->weak, line, match.family);
  };
  std::vector<LogMatch> ordered = matches_;
  std::ranges::sort(ordered, {}, order);
  return ordered;
}

}  // namespace cudaenv::doctor
