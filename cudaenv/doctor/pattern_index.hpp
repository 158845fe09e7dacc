#pragma once

#include <bitset>
#include <functional>

#include "doctor/messages.hpp"

namespace cudaenv::doctor {

/// Finds the few places in a text where a pattern may match, in one pass for all the patterns.
class PatternIndex {
 public:
  using Visitor = std::function<void(const MessageFamily&, const Pattern&, std::size_t anchor_start)>;

  explicit PatternIndex(const std::vector<MessageFamily>& families);
  /// For the anchors that start in [from, to), in their order.
  void find(std::string_view text, std::size_t from, std::size_t to, const Visitor& visit);

 private:
  /// Up to eight letters, as they lie in memory.
  struct Letters {
    std::uint64_t value = 0;
    std::uint64_t mask = 0;
    bool operator==(const Letters&) const = default;
  };
  /// The patterns of one wording, which several families may share.
  struct Wording {
    std::vector<std::pair<const MessageFamily*, const Pattern*>> users;
    std::string ending;
    std::vector<Letters> subject_starts;
  };
  /// Of a trie of the anchors.
  struct Node {
    std::array<std::uint16_t, 37> next{};
    std::uint16_t wordings = 0;  ///< An index into `wordings_`, where an anchor ends.
  };
  struct Word {
    std::uint32_t in_text;
    std::uint32_t in_letters;
  };

  void add(const MessageFamily& family, const Pattern& pattern);
  std::size_t split_words(std::string_view text);
  bool is_possible(const Wording& wording, std::size_t word, std::size_t anchor_end) const;

  std::bitset<1U << 16U> first_letters_;  ///< A hash of each anchor's first four.
  std::vector<Node> nodes_{1};
  std::vector<std::vector<Wording>> wordings_{1};
  std::string letters_;  ///< The text's letters and digits alone, each as a number from 1 to 36.
  std::vector<Word> words_;
};

}  // namespace cudaenv::doctor
