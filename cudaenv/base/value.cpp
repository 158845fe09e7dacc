#include "base/value.hpp"

namespace cudaenv::inline base {

Value Value::list(std::vector<Value> items) {
  Value value;
  value.type_ = Type::list;
  value.items_ = std::move(items);
  return value;
}

Value Value::list_of(const Strings& texts) { return list({texts.begin(), texts.end()}); }

Value Value::table(std::vector<Entry> entries) {
  Value value;
  value.type_ = Type::table;
  value.entries_ = std::move(entries);
  return value;
}

Value Value::table() { return table({}); }

Strings Value::texts() const {
  Strings all;
  for (const Value& item : items_) all.push_back(item.text());
  return all;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value missing;
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  return found == entries_.end() ? missing : found->value;
}

void Value::set(std::string_view key, Value value) {
  type_ = Type::table;
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  if (found == entries_.end()) {
    entries_.push_back({std::string(key), std::move(value)});
  } else {
    found->value = std::move(value);
  }
}

void Value::push(Value item) {
  type_ = Type::list;
  items_.push_back(std::move(item));
}

}  // namespace cudaenv::inline base
