#include "base/json.hpp"

#include "base/error.hpp"
#include "base/value.hpp"

namespace cudaenv::inline base {
namespace {

constexpr int deepest_nesting = 64;

Value from_json(const Json& json, int depth) {
  if (depth > deepest_nesting) throw bad_input(fmt::format("nested more than {} deep", deepest_nesting));
  if (json.is_null()) return {};
  if (json.is_string()) return json.get<std::string>();
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<long long>();
  if (json.is_array()) {
    Value list = Value::list();
    for (const Json& item : json) list.push(from_json(item, depth + 1));
    return list;
  }
  if (!json.is_object()) return json.dump();
  std::vector<Value::Entry> entries;
  for (const auto& item : json.items()) entries.push_back({item.key(), from_json(item.value(), depth + 1)});
  return Value::table(std::move(entries));
}

Json as_json(const Value& value) {
  Json json;
  switch (value.type()) {
    case Value::Type::null:
      break;
    case Value::Type::boolean:
      return value.flag();
    case Value::Type::number:
      return value.number();
    case Value::Type::text:
      return value.text();
    case Value::Type::list:
      json = Json::array();
      for (const Value& item : value.items()) json.push_back(as_json(item));
      break;
    case Value::Type::table:
      json = Json::object();
      for (const auto& [key, item] : value.entries()) json[key] = as_json(item);
      break;
  }
  return json;
}

}  // namespace

Value parse_json_value(std::string_view text) {
  try {
    return from_json(Json::parse(text), 0);
  } catch (const Json::exception& error) {
    throw bad_input(std::string(after(error.what(), "] ").substr(0, 200)));
  }
}

std::string to_json(const Value& value, bool indented) {
  return as_json(value).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cudaenv::inline base
