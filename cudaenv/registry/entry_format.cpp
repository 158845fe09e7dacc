#include "registry/entry_format.hpp"

#include "registry/names.hpp"

namespace cudaenv::registry {
namespace {

toolkit::Versions versions_from(TomlNode node) {
  toolkit::Versions versions;
  if (!node.is_table()) return versions;
  for (const auto& [component, version] : *node.as_table())
    versions.emplace(component.str(), Version::leading(text_of(TomlNode(version))));
  return versions;
}

toml::table table_of(const toolkit::Versions& versions) {
  toml::table table;
  for (const auto& [component, version] : versions) table.insert(component, version.string());
  table.is_inline(true);
  return table;
}

}  // namespace

toml::table entry_of(const Install& install) {
  toml::array watched;
  for (const fs::path& folder : install.watched) {
    const bool inside = is_within(folder, install.root);
    watched.push_back(inside ? '.' + folder.string().substr(install.root.string().size()) : folder.string());
  }
  toml::table entry{{"name", install.name},
                    {"kind", to_string(install.kind)},
                    {"layout", to_string(install.layout)},
                    {"root", install.root.string()},
                    {"components", table_of(install.components)},
                    {"watched", watched},
                    {"stamp", install.stamp},
                    {"host", install.host}};
  insert_unless_empty(entry, "variant", install.variant);
  insert_unless_empty(entry, "processor", install.processor);
  insert_unless_empty(entry, "version", install.release.string());
  if (install.update) entry.insert("update", *install.update);
  if (!install.built_for.empty()) entry.insert("built_for", table_of(install.built_for));
  if (install.math_headers) entry.insert("math_headers", true);
  if (install.standard) entry.insert("standard", true);
  if (install.max_gcc != 0) entry.insert("max_gcc", install.max_gcc);
  if (install.max_clang != 0) entry.insert("max_clang", install.max_clang);
  if (install.on_its_own) entry.insert("on_its_own", true);
  return entry;
}

std::optional<Install> install_from(TomlNode entry) {
  const auto kind = toolkit::kind_named(text_of(entry["kind"]));
  const auto layout = toolkit::layout_named(text_of(entry["layout"]));
  if (!kind || !layout || !is_name_spelling(text_of(entry["name"])) ||
      !text_of(entry["root"]).starts_with('/'))
    return std::nullopt;
  Install install{.name = text_of(entry["name"]),
                  .kind = *kind,
                  .layout = *layout,
                  .root = text_of(entry["root"]),
                  .variant = text_of(entry["variant"]),
                  .processor = text_of(entry["processor"]),
                  .release = Version::leading(text_of(entry["version"])),
                  .update = entry["update"].value<int>(),
                  .components = versions_from(entry["components"]),
                  .built_for = versions_from(entry["built_for"]),
                  .math_headers = entry["math_headers"].value_or(false),
                  .standard = entry["standard"].value_or(false),
                  .max_gcc = entry["max_gcc"].value_or(0),
                  .max_clang = entry["max_clang"].value_or(0),
                  .stamp = text_of(entry["stamp"]),
                  .host = text_of(entry["host"]),
                  .on_its_own = entry["on_its_own"].value_or(false)};
  for (const std::string& folder : texts_of(entry["watched"])) {
    install.watched.emplace_back(folder.starts_with('.') ? install.root.string() + folder.substr(1) : folder);
  }
  return install;
}

}  // namespace cudaenv::registry
