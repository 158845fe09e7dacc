#include "doctor/log_reader.hpp"

#include <array>
#include <deque>
#include <tuple>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t window_size = 65536;
constexpr std::size_t quoted_margin = 160;
constexpr std::uint64_t lines_of_one_message = 3;

/// An Aho-Corasick automaton over every pattern's anchor, so that the log is read once for them all.
class Anchors {
 public:
  struct Owner {
    const MessageFamily* family;
    const Pattern* pattern;
  };

  Anchors() {
    letters_.fill(ignored);
    for (int i = 0; i < 26; ++i) letters_.at('a' + i) = letters_.at('A' + i) = i;
    for (int i = 0; i < 10; ++i) letters_.at('0' + i) = 26 + i;
    for (const MessageFamily& family : message_families()) {
      for (const Pattern& pattern : family.patterns) insert({&family, &pattern});
    }
    link_suffixes();
  }

  std::uint32_t next(std::uint32_t state, char byte) const {
    const std::uint8_t letter = letters_[static_cast<unsigned char>(byte)];
    return letter == ignored ? state : steps_[state][letter];
  }
  const std::vector<Owner>& ending_at(std::uint32_t state) const { return owners_[state]; }

 private:
  static constexpr std::uint8_t ignored = 36;

  void insert(const Owner& owner) {
    std::uint32_t state = 0;
    for (const char byte : owner.pattern->anchor()) {
      if (next(state, byte) == 0) {
        steps_[state][letters_[static_cast<unsigned char>(byte)]] = steps_.size();
        steps_.emplace_back();
        owners_.emplace_back();
      }
      state = next(state, byte);
    }
    owners_[state].push_back(owner);
  }

  void link_suffixes() {
    std::vector<std::uint32_t> suffixes(steps_.size());
    for (std::deque<std::uint32_t> queue{0}; !queue.empty(); queue.pop_front()) {
      const std::uint32_t state = queue.front();
      for (std::size_t letter = 0; letter < ignored; ++letter) {
        const std::uint32_t fallback = state == 0 ? 0 : steps_[suffixes[state]][letter];
        std::uint32_t& child = steps_[state][letter];
        if (child == 0) {
          child = fallback;
          continue;
        }
        suffixes[child] = fallback;
        append(owners_[child], owners_[fallback]);
        queue.push_back(child);
      }
    }
  }

  std::array<std::uint8_t, 256> letters_{};
  std::vector<std::array<std::uint32_t, ignored>> steps_{1};
  std::vector<std::vector<Owner>> owners_{1};
};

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
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), window_size))) {
    lines_.clean(bytes.substr(0, window_size), text_);
    if (text_.size() < window_size) continue;
    scan_to(text_.size() - Pattern::reach);
    const std::size_t done = scanned_ - Pattern::reach;
    lines_before_ += std::ranges::count(std::string_view(text_).substr(0, done), '\n');
    text_.erase(0, done);
    scanned_ -= done;
  }
}

void LogReader::scan_to(std::size_t end) {
  static const Anchors anchors;
  std::uint32_t state = state_;
  for (std::size_t at = scanned_; at < end; ++at) {
    state = anchors.next(state, text_[at]);
    if (anchors.ending_at(state).empty() || !is_letter_or_digit(text_[at])) continue;
    for (const auto& [family, pattern] : anchors.ending_at(state)) try_pattern(*family, *pattern, at + 1);
  }
  state_ = state;
  scanned_ = end;
}

void LogReader::try_pattern(const MessageFamily& family, const Pattern& pattern, std::size_t anchor_end) {
  const auto index = static_cast<std::size_t>(&family - message_families().data());
  if (seen_[index]) return;
  const std::size_t earliest = anchor_end - std::min(anchor_end, Pattern::reach / 2);
  std::size_t start = anchor_end;
  for (std::size_t left = pattern.anchor().size(); left > 0 && start > earliest;)
    left -= is_letter_or_digit(text_[--start]) ? 1 : 0;
  std::optional<Pattern::Match> match = pattern.match(text_, start);
  if (!match) return;
  seen_[index] = true;
  const auto lines = std::ranges::count(std::string_view(text_).substr(0, match->start), '\n');
  matches_.push_back({&family, lines_before_ + lines + 1, quotation(text_, *match), match->subject});
}

std::vector<LogMatch> LogReader::finish() {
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
