#include "build/packages.hpp"

#include "base/embedded.hpp"
#include "base/toml.hpp"

namespace cudaenv::build {
namespace {

std::map<std::string, std::string> pairs_of(TomlNode node) {
  std::map<std::string, std::string> pairs;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) pairs.emplace(key.str(), text_of(TomlNode(value)));
  }
  return pairs;
}

std::vector<PackageSwitches> read_switches() {
  const toml::table table = parse_toml(embedded_file("cudaenv/build/packages.toml"));
  std::vector<PackageSwitches> rows;
  for (const TomlNode row : items_of(table["package"])) {
    rows.push_back({texts_of(row["names"]), pairs_of(row["on"]), pairs_of(row["cmake"]), text_of(row["list"]),
                    row["separator"].value_or(";"), row["by_major"].value_or(false),
                    row["needs_list"].value_or(false), text_of(row["from_source"]),
                    row["torch"].value<bool>()});
  }
  return rows;
}

}  // namespace

const std::vector<PackageSwitches>& package_switches() {
  static const std::vector<PackageSwitches> rows = read_switches();
  return rows;
}

const PackageSwitches* switches_of(const std::string& distribution) {
  for (const PackageSwitches& row : package_switches()) {
    if (includes(row.names, distribution)) return &row;
  }
  return nullptr;
}

std::string distribution_named(std::string_view text) {
  if (contains(text, "#egg=")) text = before(after(text, "#egg="), "&");
  // In a bare URL, an `@` stands after a user or before a revision.
  if (contains(before(text, "@"), "://")) text = after(after(text, "://"), "/");
  text = trim(before(before(text, "@"), "#"), "/");
  text = text.substr(text.rfind('/') + 1);
  const bool is_file_name =
      std::ranges::any_of(Strings{".tar.", ".zip", ".whl", "-info", ".egg"},
                          [&](const std::string& sign) { return contains(text, sign); });
  std::string name = lower(before(text.substr(0, text.find_first_of("=<>!~[; ")), ".git"));
  for (std::size_t at = 0; is_file_name && at < name.size(); ++at) {
    if (name[at] == '-' && is_digit(name[at + 1])) name.resize(at);
  }
  return replace_all(replace_all(name, "_", "-"), ".", "-");
}

}  // namespace cudaenv::build
