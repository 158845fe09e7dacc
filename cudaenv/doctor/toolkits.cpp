#include "doctor/toolkits.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "compat/limits.hpp"
#include "doctor/loading.hpp"
#include "selection/matching.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/discovery.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {

Places read_only_places(const Environment& environment) {
  Places places = Places::from(environment);
  places.borrowed = true;
  return places;
}

const std::vector<toolkit::Install>& KnownInstalls::all() const {
  if (installs_) return *installs_;
  std::vector<toolkit::Install> found = toolkit::discover(environment_);
  std::erase_if(found, [](const toolkit::Install& install) { return !is_utf8(install.root.string()); });
  try {
    registry::Registry registry(read_only_places(environment_));
    registry.record(found, true);
    installs_ = registry.all_current();
  } catch (const Error&) {
    installs_.emplace();  // A damaged registry is a finding of its own.
    for (const toolkit::Install& install : found) registry::merge_into(*installs_, install);
  }
  std::erase_if(*installs_, [](const toolkit::Install& install) {
    return install.missing || !selection::runs_on(install, host_processor());
  });
  std::ranges::sort(*installs_, [](const toolkit::Install& left, const toolkit::Install& right) {
    return selection::ranks_above(left, right, {});
  });
  return *installs_;
}

const toolkit::Install* KnownInstalls::best(const registry::Registry::Filter& wanted) const {
  for (const toolkit::Install& install : all()) {
    if (install.is_toolkit() && wanted(install)) return &install;
  }
  return nullptr;
}

const toolkit::Contents& KnownInstalls::contents(const toolkit::Install& install) const {
  const auto [entry, is_new] = contents_.try_emplace(install.name);
  if (is_new) entry->second = toolkit::contents_of(install);
  return entry->second;
}

std::vector<const toolkit::Install*> KnownInstalls::with_library(const std::string& name) const {
  std::vector<const toolkit::Install*> owners;
  if (!toolkit::is_nvidia_library(name)) return owners;
  for (const toolkit::Install& install : all()) {
    const std::string soname =
        name.ends_with(".so") ? contents(install).soname(toolkit::stem_of(name)) : name;
    if (!soname.empty() && !contents(install).find("lib/" + soname).empty()) owners.push_back(&install);
  }
  return owners;
}

std::vector<const toolkit::Install*> KnownInstalls::with_symbol(const std::string& symbol,
                                                                const std::string& library) const {
  std::vector<const toolkit::Install*> owners;
  for (const toolkit::Install& install : all()) {
    const toolkit::Contents& files = contents(install);
    const auto has_it = [&](const std::string& name) {
      return toolkit::is_shared_library(name) && loader::defines(files.find("lib/" + name), symbol);
    };
    // A conda prefix also holds libraries that are not NVIDIA's, libstdc++ among them.
    const bool in_prefix = install.layout == toolkit::Layout::conda && !library.empty() &&
                           loader::defines(install.root / "lib" / library, symbol);
    if (in_prefix || std::ranges::any_of(files.names_in("lib", library), has_it)) owners.push_back(&install);
  }
  return owners;
}

Version release_with_soname(const std::string& soname) {
  const std::string component = component_of_library(soname);
  if (component.empty() || toolkit::is_addon(component)) return {};
  Version found;
  for (const Version& release : compat::known_releases()) {
    if (compat::soname_suffix(component, release) != toolkit::suffix_of(soname).string()) continue;
    found = found[0] == release[0] ? release.head(1) : release;
  }
  return found.empty() && component == "cudart" ? toolkit::suffix_of(soname).head(1) : found;
}

Strings names_of(const std::vector<const toolkit::Install*>& installs) {
  Strings names;
  for (const toolkit::Install* install : installs) names.push_back(install->name);
  return names;
}

}  // namespace cudaenv::doctor
