#include "registry/entry_format.hpp"

#include "registry/names.hpp"

namespace cudaenv {
namespace {

Versions versions_from(const Value& table) {
  Versions versions;
  for (const auto& [component, version] : table.entries())
    versions[component] = Version::leading(version.text());
  return versions;
}

Value unless_zero(int number) { return number == 0 ? Value() : Value(number); }
Value if_true(bool flag) { return flag ? Value(true) : Value(); }

}  // namespace

Value table_of(const Versions& versions) {
  Value table = Value::table();
  for (const auto& [component, version] : versions) table.set(component, version.string());
  return table;
}

Value entry_of(const Install& install) {
  Value watched = Value::list();
  for (const fs::path& folder : install.watched) {
    const bool inside = is_within(folder, install.root);
    watched.push(inside ? '.' + folder.string().substr(install.root.string().size()) : folder.string());
  }
  return Value::table({{"name", install.name},
                       {"kind", name_of(install.kind)},
                       {"layout", name_of(install.layout)},
                       {"root", install.root.string()},
                       {"variant", Value::text_or_null(install.variant)},
                       {"processor", Value::text_or_null(install.processor)},
                       {"version", Value::text_or_null(install.release.string())},
                       {"update", install.update ? Value(*install.update) : Value()},
                       {"components", table_of(install.components)},
                       {"built_for", install.built_for.empty() ? Value() : table_of(install.built_for)},
                       {"math_headers", if_true(install.math_headers)},
                       {"standard", if_true(install.standard)},
                       {"max_gcc", unless_zero(install.max_gcc)},
                       {"max_clang", unless_zero(install.max_clang)},
                       {"on_its_own", if_true(install.on_its_own)},
                       {"watched", watched},
                       {"stamp", install.stamp},
                       {"host", install.host}});
}

std::optional<Install> install_from(const Value& entry) {
  const auto kind = kind_named(entry["kind"].text());
  const auto layout = layout_named(entry["layout"].text());
  if (!kind || !layout || !is_name_spelling(entry["name"].text()) || !entry["root"].text().starts_with('/'))
    return std::nullopt;
  Install install{.name = entry["name"].text(),
                  .kind = *kind,
                  .layout = *layout,
                  .root = entry["root"].text(),
                  .variant = entry["variant"].text(),
                  .processor = entry["processor"].text(),
                  .release = Version::leading(entry["version"].text()),
                  .components = versions_from(entry["components"]),
                  .built_for = versions_from(entry["built_for"]),
                  .math_headers = entry["math_headers"].flag(),
                  .standard = entry["standard"].flag(),
                  .max_gcc = static_cast<int>(entry["max_gcc"].number()),
                  .max_clang = static_cast<int>(entry["max_clang"].number()),
                  .stamp = entry["stamp"].text(),
                  .host = entry["host"].text(),
                  .on_its_own = entry["on_its_own"].flag()};
  if (!entry["update"].is_null()) install.update = static_cast<int>(entry["update"].number());
  for (const std::string& folder : entry["watched"].texts()) {
    install.watched.emplace_back(folder.starts_with('.') ? install.root.string() + folder.substr(1) : folder);
  }
  return install;
}

}  // namespace cudaenv
