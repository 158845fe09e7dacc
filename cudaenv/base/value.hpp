#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace cudaenv::inline base {

/// A TOML or JSON document. It keeps toml++ and nlohmann-json, both slow to compile, behind one file each.
/// Reading is forgiving: a missing key is null, and a value of another type reads as empty.
class Value {
 public:
  enum class Type { null, boolean, number, text, list, table };
  /// A template only so that it may hold the class that it is declared in.
  template <typename Item>
  struct Keyed {
    std::string key;
    Item value;
  };
  using Entry = Keyed<Value>;

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): documents are written as literals
  Value(bool flag) : type_(Type::boolean), number_(flag ? 1 : 0) {}
  Value(int number) : type_(Type::number), number_(number) {}
  Value(long long number) : type_(Type::number), number_(number) {}
  Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  static Value list(std::vector<Value> items = {});
  static Value list_of(const Strings& texts);
  static Value table(std::vector<Entry> entries);
  static Value table();
  /// Null for empty text.
  static Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }
  bool flag() const { return type_ == Type::boolean && number_ != 0; }
  long long number() const { return type_ == Type::number ? number_ : 0; }
  const std::string& text() const { return text_; }
  const std::vector<Value>& items() const { return items_; }
  Strings texts() const;
  /// In the order they were set.
  const std::vector<Entry>& entries() const { return entries_; }
  const Value& operator[](std::string_view key) const;

  void set(std::string_view key, Value value);
  void push(Value item);

 private:
  Type type_ = Type::null;
  long long number_ = 0;
  std::string text_;
  std::vector<Value> items_;
  std::vector<Entry> entries_;
};

/// Both parsers throw bad input that gives the position. Fractions and dates read as text.
Value parse_toml_value(std::string_view text);
Value parse_json_value(std::string_view text);
/// Null values are left out.
std::string to_toml(const Value& table);
/// Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value, bool indented = true);

}  // namespace cudaenv::inline base
