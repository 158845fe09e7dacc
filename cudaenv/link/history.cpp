#include "link/history.hpp"

#include "base/document.hpp"
#include "base/writing.hpp"

namespace cudaenv::link {
namespace {

constexpr std::size_t most_kept = 100;

toml::table table_of(const LinkMove& move) {
  toml::table table{{"link", move.link.string()},
                    {"target", move.target.string()},
                    {"automatic", move.before.automatic},
                    {"added_alternative", move.adds_alternative}};
  insert_unless_empty(table, "previous", move.before.target.string());
  insert_unless_empty(table, "group", move.before.group);
  insert_unless_empty(table, "moved_aside", move.aside.string());
  insert_unless_empty(table, "listing", move.listing_after);
  insert_unless_empty(table, "previous_listing", move.listing_before);
  return table;
}

LinkMove move_from(TomlNode table, const fs::path& file) {
  if (text_of(table["link"]).empty() || text_of(table["target"]).empty())
    throw damaged_document(file, "no link or target");
  return {.link = text_of(table["link"]),
          .before = {.type = table["previous"] ? LinkState::Type::link : LinkState::Type::absent,
                     .target = text_of(table["previous"]),
                     .group = text_of(table["group"]),
                     .automatic = table["automatic"].value_or(false)},
          .target = text_of(table["target"]),
          .aside = text_of(table["moved_aside"]),
          .adds_alternative = table["added_alternative"].value_or(false),
          .listing_before = text_of(table["previous_listing"]),
          .listing_after = text_of(table["listing"])};
}

/// Only moves that do nothing but point the link can be merged.
void shorten(LinkHistory& history) {
  const auto first = std::ranges::adjacent_find(history, [](const LinkMove& earlier, const LinkMove& later) {
    return earlier.aside.empty() && later.aside.empty() && !later.adds_alternative &&
           !earlier.adds_alternative;
  });
  if (first == history.end()) return;
  std::next(first)->before = first->before;
  std::next(first)->listing_before = first->listing_before;
  history.erase(first);
}

}  // namespace

LinkHistory load_history(const fs::path& file) {
  const toml::table record = load_document(file);
  LinkHistory history;
  for (const TomlNode table : items_of(record["earlier"])) history.push_back(move_from(table, file));
  if (!record.empty()) history.push_back(move_from(TomlNode(record), file));
  return history;
}

void save_history(const fs::path& file, LinkHistory history) {
  if (history.empty()) return remove_tree(file);
  if (history.size() > most_kept) shorten(history);
  toml::table record = table_of(history.back());
  history.pop_back();
  toml::array earlier;
  for (const LinkMove& move : history) earlier.push_back(table_of(move));
  if (!history.empty()) record.insert("earlier", earlier);
  save_document(file, record);
}

}  // namespace cudaenv::link
