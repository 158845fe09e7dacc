#include "activation/record.hpp"

#include "base/encoding.hpp"
#include "base/text.hpp"

// 1:IDENTITY,value:NAME:OURS[:PREVIOUS],list:NAME:set|unset{:ENTRY:COUNT},moved:NAME:ENTRY:AFTER,end

namespace cudaenv::activation {
namespace {

std::string encode_item(Strings fields) {
  for (std::string& field : fields) field = escape_bytes(field);
  return join(fields, ":");
}

bool decode_item(const std::string& item, UndoRecord& record) {
  Strings fields = split(item, ':');
  for (std::string& field : fields) {
    auto bytes = unescape_bytes(field);
    if (!bytes) return false;
    field = std::move(*bytes);
  }
  if (fields.size() < 3 || !is_variable_name(fields[1])) return false;
  if (fields[0] == "value" && fields.size() <= 4) {
    record.scalars[fields[1]] = {fields[2], fields.size() == 4 ? std::optional(fields[3]) : std::nullopt};
    return true;
  }
  if (fields[0] == "moved" && fields.size() == 4) {
    record.lists[fields[1]].moved.emplace_back(fields[2], fields[3]);
    return true;
  }
  if (fields[0] != "list" || fields.size() % 2 == 0) return false;
  UndoRecord::List& list = record.lists[fields[1]];
  list.was_set = fields[2] == "set";
  for (std::size_t i = 3; i < fields.size(); i += 2) {
    const auto count = parse_number(fields[i + 1]);
    if (!count) return false;
    list.entries.push_back({fields[i], *count});
  }
  return true;
}

}  // namespace

bool is_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

std::string UndoRecord::encode() const {
  Strings items{encode_item({"1", identity})};
  for (const auto& [name, scalar] : scalars) {
    Strings fields{"value", name, scalar.ours};
    if (scalar.previous) fields.push_back(*scalar.previous);
    items.push_back(encode_item(fields));
  }
  for (const auto& [name, list] : lists) {
    Strings fields{"list", name, list.was_set ? "set" : "unset"};
    for (const Entry& entry : list.entries) append(fields, {entry.text, std::to_string(entry.already_there)});
    items.push_back(encode_item(fields));
    for (const auto& [entry, earlier] : list.moved)
      items.push_back(encode_item({"moved", name, entry, earlier}));
  }
  return join(items, ",") + ",end";
}

std::optional<UndoRecord> UndoRecord::decode(std::string_view text) {
  const Strings items = split(text, ',');
  if (items.size() < 2 || !items[0].starts_with("1:") || items.back() != "end") return std::nullopt;
  UndoRecord record{.identity = items[0].substr(2)};
  for (std::size_t i = 1; i + 1 < items.size(); ++i) {
    if (!decode_item(items[i], record)) return std::nullopt;
  }
  return record;
}

UndoRecord record_in(const Environment& environment) {
  return UndoRecord::decode(environment.get(record_variable)).value_or(UndoRecord());
}

}  // namespace cudaenv::activation
