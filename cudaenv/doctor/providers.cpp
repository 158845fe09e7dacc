#include "doctor/providers.hpp"

#include <fnmatch.h>

#include "base/embedded.hpp"
#include "base/toml.hpp"
#include "compat/limits.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::doctor {
namespace {

TomlNode providers() {
  static const toml::table parsed = parse_toml(embedded_file("cudaenv/doctor/providers.toml"));
  return TomlNode(parsed);
}

std::vector<Product> read_products() {
  std::vector<Product> products;
  for (const TomlNode row : items_of(providers()["product"]))
    products.push_back({text_of(row["title"]), texts_of(row["starts"]), text_of(row["wheel"])});
  return products;
}

/// Whether the table of sonames covers it. NVRTC's builtins are named after the release instead.
bool has_listed_soname(const std::string& name, const Version& release) {
  return !contains(name, "-builtins") && !compat::soname_suffix(component_of_library(name), release).empty();
}

bool fits_any(TomlNode globs, const std::string& name) {
  return std::ranges::any_of(texts_of(globs), [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

Span span_in(TomlNode row) {
  return {Version::leading(text_of(row["from"])), Version::leading(text_of(row["until"]))};
}

Span span_in_headers(const std::string& name) {
  static const toml::table listed = parse_toml(embedded_file("cudaenv/doctor/api_names.toml"));
  for (const TomlNode row : items_of(listed["span"])) {
    const std::string names = text_of(row["names"]);
    if (contains(names, name) && includes(words(names), name)) return span_in(row);
  }
  return {};
}

}  // namespace

const Product* product_owning(std::string_view file_name) {
  static const std::vector<Product> products = read_products();
  if (file_name.starts_with("lib")) file_name.remove_prefix(3);
  for (const Product& product : products) {
    for (const std::string& start : product.starts) {
      if (file_name.starts_with(start)) return &product;
    }
  }
  return nullptr;
}

bool is_gpu_library(std::string_view name) {
  return toolkit::is_nvidia_library(name) || (name.starts_with("lib") && product_owning(name) != nullptr);
}

bool is_driver_library(std::string_view name) {
  return starts_with_any(name, {"libcuda.so", "libnvidia-", "libnvcuvid.so", "libnvoptix.so"});
}

Strings names_with_span(bool were_removed) {
  Strings names;
  for (const TomlNode row : items_of(providers()["span"])) {
    if (row[were_removed ? "until" : "from"]) append(names, texts_of(row["names"]));
  }
  return names;
}

Span span_of(const std::string& name) {
  if (Span listed = contains(name, ".") ? Span() : span_in_headers(name); !listed.empty()) return listed;
  for (const TomlNode row : items_of(providers()["span"])) {
    if (fits_any(row["names"], name)) return span_in(row);
  }
  return {};
}

bool is_cured_by_build(const std::string& name) { return fits_any(providers()["cured_by_build"], name); }

bool release_has_library(const Version& release, const std::string& name) {
  const Version suffix = toolkit::suffix_of(name);
  if (!span_of(name).holds(release)) return false;
  if (const std::string_view addon = toolkit::addon_owning(name); !addon.empty())
    return compat::has_build_for(addon, suffix.head(1), release).value_or(true);
  if (product_owning(name) != nullptr) return false;
  // Below 5, a suffix is the library's own, as in libcufile.so.0.
  if (suffix[0] < 5) return true;
  if (!has_listed_soname(name, release)) return suffix.release().agrees_with(release);
  return suffix.starts_with(Version::leading(compat::soname_suffix(component_of_library(name), release)));
}

Version release_with_soname(const std::string& soname) {
  const Version suffix = toolkit::suffix_of(soname);
  if (suffix[0] < 5 || !toolkit::addon_owning(soname).empty() || product_owning(soname) != nullptr) return {};
  Version found;
  for (const Version& release : compat::known_releases()) {
    if (release_has_library(release, soname)) found = found[0] == release[0] ? release.head(1) : release;
  }
  return found.empty() && soname.starts_with("libcudart") ? suffix.release() : found;
}

std::string component_of_library(std::string_view name) {
  if (product_owning(name) != nullptr) return {};
  for (const toolkit::LibraryInfo& library : toolkit::known_libraries()) {
    if (name.starts_with(library.stem)) return std::string(library.component);
  }
  return {};
}

}  // namespace cudaenv::doctor
