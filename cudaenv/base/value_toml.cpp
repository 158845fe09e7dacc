#include <sstream>
#include "base/toml.hpp"

#include "base/error.hpp"
#include "base/value.hpp"

namespace cudaenv::inline base {
namespace {

Value from_node(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return static_cast<long long>(number->get());
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* array = node.as_array()) {
    Value list = Value::list();
    for (const toml::node& item : *array) list.push(from_node(item));
    return list;
  }
  if (const auto* table = node.as_table()) {
    std::vector<Value::Entry> entries;
    for (const auto& [key, item] : *table) entries.push_back({std::string(key.str()), from_node(item)});
    return Value::table(std::move(entries));
  }
  std::ostringstream spelled;
  if (const auto* fraction = node.as_floating_point()) {
    // toml++ would print 8.6 with all its binary error.
    spelled << fraction->get();
    return spelled.str() + (contains(spelled.str(), ".") ? "" : ".0");
  }
  node.visit([&](const auto& other) { spelled << other; });
  return spelled.str();
}

toml::table to_table(const Value& value, int depth);

void push_converted(toml::array& array, const Value& value, int depth) {
  switch (value.type()) {
    case Value::Type::null:
      return;
    case Value::Type::boolean:
      return array.push_back(value.flag());
    case Value::Type::number:
      return array.push_back(value.number());
    case Value::Type::text:
      return array.push_back(value.text());
    case Value::Type::table:
      return array.push_back(to_table(value, depth + 1));
    case Value::Type::list:
      toml::array items;
      for (const Value& item : value.items()) push_converted(items, item, depth);
      return array.push_back(std::move(items));
  }
}

toml::table to_table(const Value& value, int depth) {
  toml::table table;
  table.is_inline(depth >= 2);
  for (const auto& [key, item] : value.entries()) {
    toml::array converted;
    push_converted(converted, item, depth);
    if (!converted.empty()) table.insert(key, std::move(converted.front()));
  }
  return table;
}

}  // namespace

Value parse_toml_value(std::string_view text) {
  try {
    return from_node(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
}

std::string to_toml(const Value& table) {
  std::ostringstream text;
  const toml::table converted = to_table(table, 0);
  text << toml::toml_formatter(converted, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace cudaenv::inline base
