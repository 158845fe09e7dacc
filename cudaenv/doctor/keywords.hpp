#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/text.hpp"

namespace cudaenv::doctor {

/// A letter, in either case, or a digit as a number from 1 to 36. Every other byte is 0.
inline constexpr std::array<std::uint8_t, 256> letter_numbers = [] {
  std::array<std::uint8_t, 256> numbers{};
  for (int i = 0; i < 26; ++i) numbers['a' + i] = numbers['A' + i] = static_cast<std::uint8_t>(1 + i);
  for (int i = 0; i < 10; ++i) numbers['0' + i] = static_cast<std::uint8_t>(27 + i);
  return numbers;
}();

inline std::uint8_t number_of(char byte) { return letter_numbers[static_cast<unsigned char>(byte)]; }
inline bool is_letter_or_digit(char byte) { return number_of(byte) != 0; }

/// Numbers words by their letters and digits, so that words which start alike share their first nodes.
class Trie {
 public:
  using Node = std::uint16_t;  ///< 0 is the root.
  static constexpr std::size_t letters = 37;

  Node add(std::string_view word);
  /// 0 if no word goes on that way.
  Node after(Node node, std::size_t letter_number) const { return next_[node][letter_number]; }
  std::size_t size() const { return next_.size(); }

 private:
  std::vector<std::array<Node, letters>> next_{1};
};

/// Finds all the words of a trie in one pass, by Aho and Corasick's method. Only letters and digits count.
class KeywordFinder {
 public:
  struct Hit {
    std::uint32_t end;
    Trie::Node keyword;  ///< The longest that ends there.
  };

  /// `keywords` are the nodes to report.
  KeywordFinder(const Trie& trie, std::span<const Trie::Node> keywords);
  /// In the order of their ends. A keyword that is spread over more than 512 bytes may be missed.
  std::vector<Hit> find(std::string_view text) const;
  /// The longest other keyword that this one ends with, or 0.
  Trie::Node shorter_than(Trie::Node keyword) const { return longest_[suffix_[keyword]]; }

 private:
  /// A row for each node, so that a word's steps share a page of memory. For each letter it has where the
  /// next node's row starts, with the bits inverted if that completes a keyword.
  std::vector<std::int32_t> steps_;
  std::vector<Trie::Node> longest_;  ///< The longest keyword that a node's letters end with, or 0.
  std::vector<Trie::Node> suffix_;   ///< The longest other node that they end with.
};

}  // namespace cudaenv::doctor
