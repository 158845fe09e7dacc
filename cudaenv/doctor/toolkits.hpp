#pragma once

#include <functional>

#include "registry/registry.hpp"
#include "toolkit/contents.hpp"

namespace cudaenv::doctor {

/// The installs on this machine, registered or not. It stores nothing, and looks only when first asked.
class KnownInstalls {
 public:
  explicit KnownInstalls(Environment environment) : environment_(std::move(environment)) {}

  /// Best first, under the names that `use` takes.
  const std::vector<toolkit::Install>& all() const;
  /// The best toolkit that passes, or null.
  const toolkit::Install* best(const registry::Registry::Filter& wanted) const;
  /// Those that have a library of this name, or of its stem when the name has no version.
  std::vector<const toolkit::Install*> with_library(const std::string& name) const;
  /// Those whose libraries define a symbol or a symbol version. `library` narrows the search.
  std::vector<const toolkit::Install*> with_symbol(const std::string& symbol,
                                                   const std::string& library) const;

 private:
  const toolkit::Contents& contents(const toolkit::Install& install) const;

  Environment environment_;
  mutable std::optional<std::vector<toolkit::Install>> installs_;
  mutable std::map<std::string, toolkit::Contents> contents_;
};

/// The user's places, marked so that a Registry never writes to them.
Places read_only_places(const Environment& environment);
/// The CUDA whose library has this soname: X.Y, or the major where several releases share it. May be empty.
Version release_with_soname(const std::string& soname);
Strings names_of(const std::vector<const toolkit::Install*>& installs);

}  // namespace cudaenv::doctor
