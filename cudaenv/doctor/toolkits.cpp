#include "doctor/toolkits.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "compat/limits.hpp"
#include "doctor/loading.hpp"
#include "selection/matching.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/discovery.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv {

Places read_only_places(const Environment& environment) {
  Places places = Places::from(environment);
  places.borrowed = true;
  return places;
}

const std::vector<Install>& KnownInstalls::all() const {
  if (installs_) return *installs_;
  std::vector<Install> found = discover(environment_);
  std::erase_if(found, [](const Install& install) { return !is_utf8(install.root.string()); });
  try {
    Registry registry(read_only_places(environment_));
    registry.record(found, true);
    installs_ = registry.all_current();
  } catch (const Error&) {
    installs_.emplace();  // A damaged registry is a finding of its own.
    for (const Install& install : found) merge_into(*installs_, install);
  }
  std::erase_if(*installs_, [](const Install& install) {
    return install.missing || !runs_on(install, host_processor());
  });
  std::ranges::sort(*installs_,
                    [](const Install& left, const Install& right) { return ranks_above(left, right, {}); });
  return *installs_;
}

const Install* KnownInstalls::best(const Registry::Filter& wanted) const {
  for (const Install& install : all()) {
    if (install.is_toolkit() && wanted(install)) return &install;
  }
  return nullptr;
}

const Contents& KnownInstalls::contents(const Install& install) const {
  const auto [entry, is_new] = contents_.try_emplace(install.name);
  if (is_new) entry->second = contents_of(install);
  return entry->second;
}

std::vector<const Install*> KnownInstalls::with_library(const std::string& name) const {
  std::vector<const Install*> owners;
  if (!is_nvidia_library(name)) return owners;
  for (const Install& install : all()) {
    const std::string soname = name.ends_with(".so") ? contents(install).soname(stem_of(name)) : name;
    if (!soname.empty() && !contents(install).find("lib/" + soname).empty()) owners.push_back(&install);
  }
  return owners;
}

std::vector<const Install*> KnownInstalls::with_symbol(const std::string& symbol,
                                                       const std::string& library) const {
  std::vector<const Install*> owners;
  for (const Install& install : all()) {
    const Contents& files = contents(install);
    const auto has_it = [&](const std::string& name) {
      return is_shared_library(name) && defines(files.find("lib/" + name), symbol);
    };
    // A conda prefix also holds libraries that are not NVIDIA's, libstdc++ among them.
    const bool in_prefix = install.layout == Layout::conda && !library.empty() &&
                           defines(install.root / "lib" / library, symbol);
    if (in_prefix || std::ranges::any_of(files.names_in("lib", library), has_it)) owners.push_back(&install);
  }
  return owners;
}

Version release_with_soname(const std::string& soname) {
  const std::string component = component_of_library(soname);
  if (component.empty() || includes(addon_components, component)) return {};
  Version found;
  for (const Version& release : known_releases()) {
    if (soname_suffix(component, release) != suffix_of(soname).string()) continue;
    found = found[0] == release[0] ? release.head(1) : release;
  }
  return found.empty() && component == "cudart" ? suffix_of(soname).head(1) : found;
}

Strings names_of(const std::vector<const Install*>& installs) {
  Strings names;
  for (const Install* install : installs) names.push_back(install->name);
  return names;
}

}  // namespace cudaenv
