#include "doctor/keywords.hpp"

#include <memory>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t widest_keyword = 512;
// Each step waits for a load from the table, so several parts of the text are walked side by side.
constexpr std::size_t lanes = 4;

std::int32_t row_of(Trie::Node node) { return static_cast<std::int32_t>(node * Trie::letters); }
Trie::Node node_of(std::ptrdiff_t row) {
  return static_cast<Trie::Node>(static_cast<std::uint32_t>(row) / Trie::letters);
}

}  // namespace

Trie::Node Trie::add(std::string_view word) {
  Node node = 0;
  for (const char letter : word) {
    if (number_of(letter) == 0) continue;
    if (after(node, number_of(letter)) == 0) {
      if (size() == UINT16_MAX) throw std::length_error("too many letters for one trie");
      next_[node][number_of(letter)] = static_cast<Node>(size());
      next_.emplace_back();
    }
    node = after(node, number_of(letter));
  }
  return node;
}

KeywordFinder::KeywordFinder(const Trie& trie, std::span<const Trie::Node> keywords)
    : steps_(trie.size() * Trie::letters), longest_(trie.size()), suffix_(trie.size()) {
  for (const Trie::Node keyword : keywords) longest_[keyword] = keyword;
  std::vector<Trie::Node> by_depth{0};
  for (std::size_t i = 0; i < by_depth.size(); ++i) {
    const Trie::Node node = by_depth[i];
    steps_[row_of(node)] = row_of(node);
    for (std::size_t letter = 1; letter < Trie::letters; ++letter) {
      std::int32_t& step = steps_[row_of(node) + letter];
      if (node != 0) step = steps_[row_of(suffix_[node]) + letter];
      const Trie::Node child = trie.after(node, letter);
      if (child == 0) continue;
      suffix_[child] = node_of(step < 0 ? ~step : step);
      if (longest_[child] == 0) longest_[child] = longest_[suffix_[child]];
      step = longest_[child] == 0 ? row_of(child) : ~row_of(child);
      by_depth.push_back(child);
    }
  }
}

std::vector<KeywordFinder::Hit> KeywordFinder::find(std::string_view text) const {
  std::array<const std::int32_t*, 256> steps_by_byte{};
  for (std::size_t byte = 0; byte < steps_by_byte.size(); ++byte)
    steps_by_byte[byte] = &steps_[letter_numbers[byte]];
  // The lanes overlap, so that each is on the right node by the place where the one before it stops.
  const std::size_t stride = (text.size() - std::min(text.size(), widest_keyword)) / lanes;
  const std::size_t length = text.size() - (lanes - 1) * stride;
  const auto room = std::make_unique_for_overwrite<Hit[]>(lanes * length);  // NOLINT(*-avoid-c-arrays)
  std::array<Hit*, lanes> ends{};
  for (std::size_t lane = 0; lane < lanes; ++lane) ends[lane] = room.get() + lane * length;
  std::array<std::ptrdiff_t, lanes> nodes{};
  for (std::size_t at = 0; at < length; ++at) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t place = lane * stride + at;
      nodes[lane] = steps_by_byte[static_cast<unsigned char>(text[place])][nodes[lane]];
      if (nodes[lane] < 0) [[unlikely]] {
        nodes[lane] = ~nodes[lane];
        if (lane == 0 || at + stride >= length)
          *ends[lane]++ = {static_cast<std::uint32_t>(place + 1), longest_[node_of(nodes[lane])]};
      }
    }
  }
  std::vector<Hit> hits;
  for (std::size_t lane = 0; lane < lanes; ++lane)
    hits.insert(hits.end(), room.get() + lane * length, ends[lane]);
  return hits;
}

}  // namespace cudaenv::doctor
