#include "doctor/complaints.hpp"

#include <fnmatch.h>

#include <climits>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t longest_sentence = 600;  // What follows is a command's arguments, or data.
constexpr std::size_t words_after_no = 6;
constexpr int lines_before_an_error = 3;

struct Word {
  std::string text;
  std::string lowered = lower(text);
  int weight = 1;  ///< How far it sets its neighbours apart.
  bool ends_clause = false;
};
using Sentence = std::vector<Word>;

bool is_filler(const std::string& word) {
  static const Strings fillers = words(
      "a an the any is are was were be been has have of your this that which it its for on in to by with "
      "version versions release installed current detected found suitable valid working usable error "
      "can could do does did library libraries file binary executable");
  return is_digit(word[0]) || (word.size() > 1 && word[0] == 'v' && is_digit(word[1])) ||
         includes(fillers, word);
}

/// Options are left out, and so are the folders of a path.
Sentence sentence_of(std::string_view line) {
  std::string text(line);
  for (const auto& [brief, full] : {std::pair("an't ", "an not "),
                                    {"annot ", "an not "},
                                    {"n't ", " not "},
                                    {" >= ", " at least "},
                                    {" < ", " less than "}})
    text = replace_all(text, brief, full);
  for (const char* mark : {":", ",", ";", "(", "!"}) text = replace_all(text, mark, " , ");
  std::ranges::replace_if(
      text,
      [](char c) {
        return !is_letter_or_digit(c) && !contains("_.+-/,", {&c, 1});
      },
      ' ');
  Sentence sentence;
  std::size_t last_no = std::string::npos;
  for (const std::string& piece : words(text)) {
    const std::string name(trim(std::string_view(piece).substr(piece.rfind('/') + 1), ".-"));
    if (piece == "," && !sentence.empty()) sentence.back().ends_clause = true;
    if (piece == "," || piece.starts_with('-') || name.empty()) continue;
    Word word{name};
    word.weight = is_filler(word.lowered) ? 0 : 1;
    // `no GPU was found` says what `GPU was not found` does.
    if (last_no != std::string::npos && sentence.size() - last_no <= words_after_no &&
        is_one_of(word.lowered, {"found", "available", "detected", "installed", "present", "visible"}))
      sentence.push_back({"not"});
    if (word.lowered == "no") last_no = sentence.size();
    sentence.push_back(word);
    if (is_digit(name[0]) && name.ends_with('+')) append(sentence, {{"or"}, {"later"}});
    if (piece.ends_with('.')) sentence.push_back({.text = ".", .weight = 2});
  }
  return sentence;
}

struct Place {
  std::size_t start = 0;
  std::size_t end = 0;
};

std::vector<Place> places_of(const std::vector<Strings>& phrases, const Sentence& sentence) {
  const auto fits = [](const std::string& glob, const Word& word) {
    return (glob[0] == word.lowered[0] || !is_letter(glob[0])) &&
           ::fnmatch(glob.c_str(), word.lowered.c_str(), 0) == 0;
  };
  std::vector<Place> places;
  for (const Strings& phrase : phrases) {
    for (std::size_t start = 0; start + phrase.size() <= sentence.size(); ++start) {
      if (std::equal(phrase.begin(), phrase.end(), &sentence[start], fits))
        places.push_back({start, start + phrase.size()});
    }
  }
  return places;
}

int distance(const Place& part, const Place& complaint, const Sentence& sentence) {
  int sum = 0;
  for (std::size_t at = std::min(part.end, complaint.end); at < std::max(part.start, complaint.start); ++at)
    sum += sentence[at].weight;
  // `cannot find the GPU profile` is about a profile.
  const bool only_qualifies = complaint.end <= part.start && part.end < sentence.size() &&
                              !sentence[part.end - 1].ends_clause && sentence[part.end].weight == 1;
  return only_qualifies ? sum + 1 : sum;
}

/// A complaint is about the part that stands nearest to it, or about a file that is named beside it.
std::optional<Complaint> complaint_in(std::string_view line, const Sentence& sentence, bool with_causes) {
  std::optional<Complaint> best;
  int least = INT_MAX;
  const auto is_in_line = [&](const std::string& text) { return contains(line, text); };
  for (const MessageFamily& family : message_families()) {
    if (family.causes.empty() == with_causes || std::ranges::any_of(family.unless, is_in_line)) continue;
    for (const Place& part : places_of(family.parts, sentence)) {
      for (const Place& complaint : places_of(family.complaints, sentence)) {
        const int apart = distance(part, complaint, sentence);
        const int rank = family.about == Subject::none ? apart : -1;
        if (apart > family.within || rank >= least) continue;
        least = rank;
        best = {&family, line, sentence[part.start].text};
      }
    }
  }
  return best;
}

enum class Level { plain, remark, error };

/// The first word that tells decides.
Level level_of(std::string_view line, const Sentence& sentence) {
  if (line.starts_with("-- ")) return Level::remark;  // CMake's reports of what it looked for.
  for (const Word& word : sentence) {
    const std::string& text = word.lowered;
    if (text.ends_with("warning") || is_one_of(text, {"w", "warn", "info", "note", "debug", "checking"}))
      return Level::remark;
    if (text.ends_with("error") || text.ends_with("exception") || is_one_of(text, {"fatal", "panicked"}))
      return Level::error;
  }
  return Level::plain;
}

std::optional<Complaint> first_among(std::string_view lines, bool with_causes) {
  std::optional<Complaint> waiting;
  int lines_to_its_error = 0;
  bool has_failed = false;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find_first_of("\r\n"));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    const Sentence sentence = sentence_of(line.substr(0, longest_sentence));
    if (sentence.empty()) continue;
    const Level level = level_of(line, sentence);
    if (level == Level::error) {
      if (lines_to_its_error > 0) return waiting;
      has_failed = true;
      waiting.reset();
    }
    --lines_to_its_error;
    std::optional<Complaint> complaint = complaint_in(line, sentence, with_causes);
    if (!complaint) continue;
    if (has_failed && level != Level::remark) return complaint;
    if (waiting && (level == Level::remark || lines_to_its_error > 0)) continue;
    waiting = complaint;
    lines_to_its_error = level == Level::plain ? lines_before_an_error : 0;
  }
  return waiting;
}

}  // namespace

std::optional<Complaint> first_complaint(std::string_view lines) {
  std::optional<Complaint> telling = first_among(lines, true);
  return telling ? telling : first_among(lines, false);
}

}  // namespace cudaenv::doctor
