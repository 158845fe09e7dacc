#include "doctor/pattern_index.hpp"

#include <cstring>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t letters_to_ending = 700;
constexpr std::size_t words_of_a_subject = 10;
constexpr std::size_t letters_of_a_start = 5;

constexpr std::array<char, 256> letter_numbers = [] {
  std::array<char, 256> numbers{};
  for (int i = 0; i < 26; ++i) numbers['a' + i] = numbers['A' + i] = static_cast<char>(1 + i);
  for (int i = 0; i < 10; ++i) numbers['0' + i] = static_cast<char>(27 + i);
  return numbers;
}();

std::string numbered(std::string_view text) {
  std::string letters;
  for (const unsigned char byte : text) {
    if (letter_numbers[byte] != 0) letters += letter_numbers[byte];
  }
  return letters;
}

template <typename Number>
Number number_at(const char* bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

std::size_t hash_of_four(const char* letters) {
  return number_at<std::uint32_t>(letters) * 2654435761U >> 16U;
}

}  // namespace

PatternIndex::PatternIndex(const std::vector<MessageFamily>& families) {
  for (const MessageFamily& family : families) {
    for (const Pattern& pattern : family.patterns) add(family, pattern);
  }
}

void PatternIndex::add(const MessageFamily& family, const Pattern& pattern) {
  const std::string anchor = numbered(pattern.anchor());
  first_letters_.set(hash_of_four(anchor.data()));
  std::size_t node = 0;
  for (const unsigned char letter : anchor) {
    if (nodes_[node].next[letter] == 0) {
      nodes_[node].next[letter] = static_cast<std::uint16_t>(nodes_.size());
      nodes_.emplace_back();
    }
    node = nodes_[node].next[letter];
  }
  if (nodes_[node].wordings == 0) {
    nodes_[node].wordings = static_cast<std::uint16_t>(wordings_.size());
    wordings_.emplace_back();
  }
  std::vector<Wording>& all = wordings_[nodes_[node].wordings];
  const std::string ending = numbered(pattern.ending());
  auto wording = std::ranges::find_if(all, [&](const Wording& one) {
    const Pattern& other = *one.users[0].second;
    return one.ending == ending && other.starts_with_subject() == pattern.starts_with_subject() &&
           other.subject_follows_anchor() == pattern.subject_follows_anchor();
  });
  if (wording == all.end()) wording = all.insert(all.end(), {.ending = ending});
  wording->users.emplace_back(&family, &pattern);
  for (const std::string& glob : pattern.subjects()) {
    const std::string start =
        numbered(glob.substr(0, glob.find_first_of("*?["))).substr(0, letters_of_a_start);
    Letters letters;
    std::memcpy(&letters.value, start.data(), start.size());
    std::memset(&letters.mask, 0xff, start.size());
    add_once(wording->subject_starts, letters);
  }
}

/// It has no branch that depends on the text, since a wrong guess would cost more than a word does.
std::size_t PatternIndex::split_words(std::string_view text) {
  letters_.resize(text.size() + letters_to_ending + sizeof(std::uint64_t));
  words_.resize(std::max(words_.size(), text.size() / 2 + 2));
  char* const letters = letters_.data();
  Word* word = words_.data();
  std::uint32_t length = 0;
  std::uint32_t was_letter = 0;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char letter = letter_numbers[static_cast<unsigned char>(text[at])];
    const std::uint32_t is_letter = letter != 0 ? 1 : 0;
    letters[length] = letter;
    *word = {at, length};
    word += is_letter & ~was_letter;
    length += is_letter;
    was_letter = is_letter;
  }
  std::memset(letters + length, 0, letters_to_ending + sizeof(std::uint64_t));
  return static_cast<std::size_t>(word - words_.data());
}

bool PatternIndex::is_possible(const Wording& wording, std::size_t word, std::size_t anchor_end) const {
  const auto starts_subject = [&](std::size_t at) {
    const auto letters = number_at<std::uint64_t>(&letters_[at]);
    return std::ranges::any_of(wording.subject_starts,
                               [&](const Letters& start) { return (letters & start.mask) == start.value; });
  };
  const Pattern& pattern = *wording.users[0].second;
  if (pattern.subject_follows_anchor() && !starts_subject(anchor_end)) return false;
  if (pattern.starts_with_subject() &&
      std::none_of(&words_[word - std::min(word, words_of_a_subject)], &words_[word],
                   [&](const Word& one) { return starts_subject(one.in_letters); }))
    return false;
  return wording.ending.empty() || ::memmem(&letters_[anchor_end], letters_to_ending, wording.ending.data(),
                                            wording.ending.size()) != nullptr;
}

void PatternIndex::find(std::string_view text, std::size_t from, std::size_t to, const Visitor& visit) {
  const std::size_t count = split_words(text);
  for (std::size_t word = 0; word < count; ++word) {
    const auto [start, first] = words_[word];
    if (!first_letters_[hash_of_four(&letters_[first])] || start < from || start >= to) continue;
    for (std::size_t at = first, node = 0;
         (node = nodes_[node].next[static_cast<unsigned char>(letters_[at++])]) != 0;) {
      if (nodes_[node].wordings == 0) continue;
      for (const Wording& wording : wordings_[nodes_[node].wordings]) {
        if (!is_possible(wording, word, at)) continue;
        for (const auto& [family, pattern] : wording.users) visit(*family, *pattern, start);
      }
    }
  }
}

}  // namespace cudaenv::doctor
