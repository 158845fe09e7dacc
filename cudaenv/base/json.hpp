#pragma once

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace cudaenv::inline base {

/// What cudaenv writes, with its keys in the order given.
using Json = nlohmann::ordered_json;
/// What it reads. The ordered kind takes quadratic time on many keys, and recurses on deep nesting.
using ParsedJson = nlohmann::json;

/// Throws bad input that gives the position.
ParsedJson parse_json(std::string_view text);
/// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, bool indented = true);
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// Other programs' output is read forgivingly: what is missing, or of another type, is null or empty.
const ParsedJson& member(const ParsedJson& object, const std::string& key);
std::string text_in(const ParsedJson& object, const std::string& key);
Strings texts_in(const ParsedJson& object, const std::string& key);
long long number_in(const ParsedJson& object, const std::string& key);

}  // namespace cudaenv::inline base
