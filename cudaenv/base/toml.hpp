#pragma once

#include <toml++/toml.h>

#include "base/text.hpp"

namespace cudaenv::inline base {

/// What indexing a table gives. It may be empty, and reads as a default then.
using TomlNode = toml::node_view<const toml::node>;

/// Throws bad input that gives the line.
toml::table parse_toml(std::string_view text);
std::string toml_text(const toml::table& table);

/// A string, or a version such as 12.4 that was typed without quotes; otherwise empty.
std::string text_of(TomlNode node);
/// An array's elements; none for any other node.
std::vector<TomlNode> items_of(TomlNode node);
Strings texts_of(TomlNode node);
/// Stored files leave out what is empty.
void insert_unless_empty(toml::table& table, std::string_view key, const std::string& text);

}  // namespace cudaenv::inline base
