#include "base/embedded.hpp"
#include "base/toml.hpp"
#include "doctor/log_reader.hpp"

namespace cudaenv::doctor {
namespace {

/// A list in which `@name` stands for the items of that shared list.
Strings expanded(TomlNode items, TomlNode lists) {
  Strings all;
  for (const std::string& item : texts_of(items))
    append(all, item.starts_with('@') ? texts_of(lists[item.substr(1)]) : Strings{item});
  return all;
}

std::vector<MessageFamily> read_families() {
  const toml::table table = parse_toml(embedded_file("cudaenv/doctor/messages.toml"));
  std::vector<MessageFamily> families;
  for (const TomlNode row : items_of(table["family"])) {
    MessageFamily family{text_of(row["meaning"]), texts_of(row["causes"]), texts_of(row["notes"]),
                         text_of(row["about"]),   text_of(row["fix"]),     row["weak"].value_or(false)};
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
