#include "doctor/messages.hpp"

#include "base/embedded.hpp"
#include "base/toml.hpp"
#include "doctor/providers.hpp"

namespace cudaenv::doctor {
namespace {

/// A list in which `@name` stands for the items of that shared list.
Strings expanded(TomlNode items, TomlNode lists) {
  Strings all;
  for (const std::string& item : texts_of(items)) {
    if (is_one_of(item, {"@removed", "@added"})) {
      append(all, names_with_span(item == "@removed"));
    } else {
      append(all, item.starts_with('@') ? texts_of(lists[item.substr(1)]) : Strings{item});
    }
  }
  return all;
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
                         .causes = texts_of(row["causes"]),
                         .also = texts_of(row["also"]),
                         .notes = texts_of(row["notes"]),
                         .variables = texts_of(row["variables"]),
                         .about = subject_named(text_of(row["about"])),
                         .fix = texts_of(row["fix"]),
                         .next = text_of(row["next"]),
                         .near = expanded(row["near"], lists),
                         .unless = expanded(row["unless"], lists),
                         .weak = row["weak"].value_or(false),
                         .unseen = row["unseen"].value_or(false)};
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
