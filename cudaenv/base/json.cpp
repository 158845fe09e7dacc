#include "base/json.hpp"

#include "base/error.hpp"

namespace cudaenv::inline base {

ParsedJson parse_json(std::string_view text) {
  try {
    return ParsedJson::parse(text);
  } catch (const ParsedJson::exception& error) {
    throw bad_input(std::string(after(error.what(), "] ").substr(0, 200)));
  }
}

std::string json_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

const ParsedJson& member(const ParsedJson& object, const std::string& key) {
  static const ParsedJson missing;
  return object.contains(key) ? object[key] : missing;
}

std::string text_in(const ParsedJson& object, const std::string& key) {
  return member(object, key).is_string() ? object[key].get<std::string>() : "";
}

Strings texts_in(const ParsedJson& object, const std::string& key) {
  Strings texts;
  for (const ParsedJson& item : member(object, key)) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

long long number_in(const ParsedJson& object, const std::string& key) {
  return member(object, key).is_number_integer() ? object[key].get<long long>() : 0;
}

}  // namespace cudaenv::inline base
