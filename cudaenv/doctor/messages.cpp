#include "doctor/messages.hpp"

#include "base/embedded.hpp"
#include "base/toml.hpp"
#include "doctor/providers.hpp"

namespace cudaenv::doctor {
namespace {

/// The text with each of a shared list's items in place of each word `@name`.
Strings wordings_of(const std::string& text, TomlNode lists) {
  const std::size_t start = text.find('@');
  if (start == std::string::npos) return {text};
  const std::string name(before(text.substr(start + 1), " "));
  const Strings items =
      is_one_of(name, {"removed", "added"}) ? names_with_span(name == "removed") : texts_of(lists[name]);
  if (items.empty()) throw std::logic_error("there is no list @" + name);
  Strings all;
  for (const std::string& rest : wordings_of(text.substr(start + 1 + name.size()), lists)) {
    for (const std::string& item : items) all.push_back(text.substr(0, start).append(item).append(rest));
  }
  return all;
}

Strings expanded(TomlNode items, TomlNode lists) {
  Strings all;
  for (const std::string& item : texts_of(items)) append(all, wordings_of(item, lists));
  return all;
}

std::vector<Strings> phrases_of(TomlNode items, TomlNode lists) {
  std::vector<Strings> phrases;
  for (const std::string& phrase : expanded(items, lists)) phrases.push_back(words(lower(phrase)));
  return phrases;
}

Subject subject_named(const std::string& name) {
  using enum Subject;
  const std::map<std::string, Subject> kinds{{"", none},
                                             {"library", library},
                                             {"linked", linked},
                                             {"symbol", symbol},
                                             {"header", header},
                                             {"identifier", identifier},
                                             {"architecture", architecture},
                                             {"release", release},
                                             {"package", package}};
  return kinds.at(name);
}

void read_families(std::string_view text, TomlNode lists, std::vector<MessageFamily>& families) {
  const toml::table table = parse_toml(text);
  for (const TomlNode row : items_of(table["family"])) {
    MessageFamily family{.meaning = text_of(row["meaning"]),
                         .advice = text_of(row["advice"]),
                         .if_defined = text_of(row["if_defined"]),
                         .causes = texts_of(row["causes"]),
                         .also = texts_of(row["also"]),
                         .notes = texts_of(row["notes"]),
                         .variables = texts_of(row["variables"]),
                         .about = subject_named(text_of(row["about"])),
                         .fix = texts_of(row["fix"]),
                         .next = text_of(row["next"]),
                         .near = expanded(row["near"], lists),
                         .unless = expanded(row["unless"], lists),
                         .weak = row["weak"].value_or(row["parts"].is_array()),
                         .unseen = row["unseen"].value_or(false),
                         .parts = phrases_of(row["parts"], lists),
                         .complaints = phrases_of(row["complaints"], lists),
                         .within = row["within"].value_or(0)};
    Strings subjects = expanded(row["subjects"], lists);
    if (subjects.empty()) subjects.emplace_back("*");
    for (const std::string& source : expanded(row["patterns"], lists))
      family.patterns.emplace_back(source, subjects);
    families.push_back(std::move(family));
  }
}

}  // namespace

const std::vector<MessageFamily>& message_families() {
  static const std::vector<MessageFamily> families = [] {
    const toml::table index = parse_toml(embedded_file("cudaenv/doctor/messages.toml"));
    std::vector<MessageFamily> all;
    for (const std::string& topic : texts_of(index["topics"]))
      read_families(embedded_file("cudaenv/doctor/messages/" + topic + ".toml"), index["lists"], all);
    return all;
  }();
  return families;
}

}  // namespace cudaenv::doctor
