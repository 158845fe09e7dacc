#include "doctor/pattern_index.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t bytes_to_ending = 1024;
constexpr std::size_t shortest_ending = 6;  // A shorter one is too common to rule anything out.
constexpr std::size_t bytes_of_a_start = 64;

/// One of these starts each word that fits the glob. A range of digits is spelt out, since it is all that a
/// glob for a number has.
Strings starts_of(const std::string& glob) {
  if (!starts_with_any(glob, {"[0-9]", "[1-9]"})) return {glob.substr(0, glob.find_first_of("*?["))};
  return words("0 1 2 3 4 5 6 7 8 9");
}

}  // namespace

PatternIndex::PatternIndex(const std::vector<MessageFamily>& families) : finder_(index_patterns(families)) {
  for (Keyword& keyword : keywords_) keyword.shorter = keyword_at_[finder_.shorter_than(keyword.node)];
  // What goes on from a glob's start may still fit it. A node is numbered after its parent.
  for (std::size_t node = 0; node < takers_.size(); ++node) {
    for (std::size_t letter = 1; letter < Trie::letters; ++letter) {
      const Trie::Node child = subject_starts_.after(static_cast<Trie::Node>(node), letter);
      if (child != 0) takers_[child] |= takers_[node];
    }
  }
}

KeywordFinder PatternIndex::index_patterns(const std::vector<MessageFamily>& families) {
  Trie trie;
  for (std::size_t family = 0; family < families.size(); ++family) {
    if (families[family].patterns.empty()) continue;
    add_subjects(family, families[family].patterns.front().subjects());
    for (const Pattern& pattern : families[family].patterns) {
      const std::string letters = pattern.ending();
      const std::uint16_t ending = letters.size() < shortest_ending ? 0 : add_keyword(trie, letters);
      const std::uint16_t anchor = add_keyword(trie, pattern.anchor());
      std::vector<Wording>& all = keywords_[anchor].wordings;
      auto wording = std::ranges::find_if(all, [&](const Wording& one) {
        return one.ending == ending && one.subject_place == pattern.subject_place();
      });
      if (wording == all.end()) wording = all.insert(all.end(), {pattern.subject_place(), ending});
      wording->families.set(family);
      wording->users.push_back({family, &pattern});
    }
  }
  std::vector<Trie::Node> nodes(keywords_.size());
  std::ranges::transform(keywords_, nodes.begin(), &Keyword::node);
  return {trie, nodes};
}

std::uint16_t PatternIndex::add_keyword(Trie& trie, std::string_view letters) {
  const Trie::Node node = trie.add(letters);
  keyword_at_.resize(trie.size());
  if (node != 0 && keyword_at_[node] == 0) {
    keyword_at_[node] = static_cast<std::uint16_t>(keywords_.size());
    keywords_.push_back({node});
  }
  return keyword_at_[node];
}

void PatternIndex::add_subjects(std::size_t family, const Strings& globs) {
  for (const std::string& glob : globs) {
    for (const std::string& start : starts_of(glob)) {
      const Trie::Node node = subject_starts_.add(start);
      takers_.resize(subject_starts_.size());
      takers_[node].set(family);
    }
  }
}

const FamilySet& PatternIndex::families_for_subject_at(std::string_view text, std::size_t at) const {
  Trie::Node node = 0;
  for (const char byte : text.substr(at, bytes_of_a_start)) {
    if (number_of(byte) == 0) continue;
    const Trie::Node next = subject_starts_.after(node, number_of(byte));
    if (next == 0) break;
    node = next;
  }
  return takers_[node];
}

FamilySet PatternIndex::families_for_subject(const Wording& wording, std::string_view text,
                                             std::size_t anchor_end) const {
  if (wording.subject_place == Pattern::SubjectPlace::apart) return wording.families;
  if (wording.subject_place == Pattern::SubjectPlace::after_anchor)
    return families_for_subject_at(text, anchor_end);
  FamilySet families;
  for (const std::size_t start : wording.users[0].pattern->starts_for(text, anchor_end))
    families |= families_for_subject_at(text, start);
  return families;
}

/// Most anchors are common words, whose patterns end in words that a whole window lacks.
std::vector<std::vector<const PatternIndex::Wording*>> PatternIndex::wordings_to_try(
    const std::vector<KeywordFinder::Hit>& hits, const FamilySet& wanted) const {
  std::vector<std::uint8_t> is_seen(keywords_.size());
  is_seen[0] = 1;
  for (const KeywordFinder::Hit& hit : hits) {
    for (std::uint16_t keyword = keyword_at_[hit.keyword]; is_seen[keyword] == 0;
         keyword = keywords_[keyword].shorter)
      is_seen[keyword] = 1;
  }
  std::vector<std::vector<const Wording*>> wordings(keywords_.size());
  for (std::size_t keyword = 0; keyword < keywords_.size(); ++keyword) {
    if (is_seen[keyword] == 0) continue;
    for (const Wording& wording : keywords_[keyword].wordings) {
      if (is_seen[wording.ending] != 0 && (wording.families & wanted).any())
        wordings[keyword].push_back(&wording);
    }
  }
  return wordings;
}

std::vector<PatternIndex::Candidate> PatternIndex::find(std::string_view text, std::size_t from,
                                                        std::size_t to, const FamilySet& wanted) const {
  const std::vector<KeywordFinder::Hit> hits = finder_.find(text);
  const auto to_try = wordings_to_try(hits, wanted);
  std::vector<Candidate> candidates;
  // Going backwards, the next place of each ending is known when its anchor comes.
  std::vector<std::uint32_t> next_end(keywords_.size(), UINT32_MAX);
  next_end[0] = 0;
  for (auto hit = hits.rbegin(); hit != hits.rend() && hit->end > from; ++hit) {
    for (std::uint16_t keyword = keyword_at_[hit->keyword]; keyword != 0;
         keyword = keywords_[keyword].shorter) {
      for (const Wording* wording : to_try[keyword]) {
        if (hit->end > to || next_end[wording->ending] > hit->end + bytes_to_ending) continue;
        const FamilySet possible = wording->families & families_for_subject(*wording, text, hit->end);
        if (possible.none()) continue;
        for (auto user = wording->users.rbegin(); user != wording->users.rend(); ++user) {
          if (possible[user->family]) candidates.push_back({user->family, user->pattern, hit->end});
        }
      }
      next_end[keyword] = hit->end;
    }
  }
  std::ranges::reverse(candidates);
  return candidates;
}

}  // namespace cudaenv::doctor
