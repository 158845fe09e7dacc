#include "doctor/messages.hpp"

#include "base/embedded.hpp"
#include "base/value.hpp"

namespace cudaenv::doctor {
namespace {

/// A list in which `@name` stands for the items of that shared list.
Strings expanded(const Value& items, const Value& lists) {
  Strings all;
  for (const Value& item : items.items()) {
    if (item.text().starts_with('@')) {
      append(all, lists[item.text().substr(1)].texts());
    } else {
      all.push_back(item.text());
    }
  }
  return all;
}

std::vector<MessageFamily> read_families() {
  const Value table = parse_toml_value(embedded_file("cudaenv/doctor/messages.toml"));
  std::vector<MessageFamily> families;
  for (const Value& row : table["family"].items()) {
    MessageFamily family{.meaning = row["meaning"].text(),
                         .causes = row["causes"].texts(),
                         .notes = row["notes"].texts(),
                         .about = row["about"].text(),
                         .fix = row["fix"].text(),
                         .weak = row["weak"].flag()};
    Strings subjects = expanded(row["subjects"], table["lists"]);
    if (subjects.empty()) subjects.emplace_back("*");
    for (const std::string& source : expanded(row["patterns"], table["lists"]))
      family.patterns.emplace_back(source, subjects);
    families.push_back(std::move(family));
  }
  return families;
}

}  // namespace

const std::vector<MessageFamily>& message_families() {
  static const std::vector<MessageFamily> families = read_families();
  return families;
}

}  // namespace cudaenv::doctor
