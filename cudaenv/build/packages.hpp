#pragma once

#include <map>

#include "base/text.hpp"

namespace cudaenv::build {

/// A row of packages.toml.
struct PackageSwitches {
  Strings names;
  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> cmake;
  std::string list;
  std::string separator;
  bool by_major = false;
  bool needs_list = false;
  std::string from_source;
  std::optional<bool> uses_torch;
};

const std::vector<PackageSwitches>& package_switches();
/// Null for a package that the table lacks.
const PackageSwitches* switches_of(const std::string& distribution);
/// `flash-attn` for `flash_attn==2.5`, `./flash_attn-2.5.tar.gz` or `flash_attn-2.5.dist-info`.
std::string distribution_named(std::string_view text);

}  // namespace cudaenv::build
