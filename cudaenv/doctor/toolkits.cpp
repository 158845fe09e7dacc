#include "doctor/toolkits.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "loader/load_plan.hpp"
#include "registry/registry.hpp"
#include "selection/matching.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/discovery.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {

bool KnownInstall::has_library(const std::string& library) const {
  if (is_to_come) return toolkit::addon_owning(library).empty() && release_has_library(release, library);
  return std::ranges::any_of(libraries, [&](const std::string& own) {
    return own == library || (library.ends_with(".so") && own.starts_with(library + '.'));
  });
}

std::vector<KnownInstall> find_installs(const Environment& environment) {
  std::vector<Install> found = toolkit::discover(environment);
  std::erase_if(found, [](const Install& install) { return !is_utf8(install.root.string()); });
  std::vector<Install> named;
  try {
    registry::Registry registry(read_only_places(environment));
    registry.record(found, true);
    named = registry.all_current();
  } catch (const Error&) {  // A damaged registry is a finding of its own.
    for (const Install& install : found) registry::merge_into(named, install);
  }
  std::ranges::sort(
      named, [](const auto& left, const auto& right) { return selection::ranks_above(left, right, {}); });
  std::vector<KnownInstall> installs;
  for (const Install& install : named) {
    if (install.missing || !selection::runs_on(install, host_processor())) continue;
    const toolkit::Contents files = contents_of(install);
    Strings libraries = files.names_in("lib");
    std::erase_if(libraries, [&](const std::string& name) {
      return !toolkit::is_nvidia_library(name) || files.find("lib/" + name).empty();
    });
    installs.push_back({install,
                        libraries,
                        {},
                        files.find("bin/ptxas"),
                        holds_libdevice(install.root),
                        files.find("lib/stubs/libcuda.so").parent_path()});
  }
  return installs;
}

bool has_symbol(const Install& install, const std::string& symbol, const std::string& library) {
  // A conda prefix also holds libraries that are not NVIDIA's, libstdc++ among them.
  if (install.layout == toolkit::Layout::conda && loader::defines(install.root / "lib" / library, symbol))
    return true;
  const toolkit::Contents files = contents_of(install);
  return std::ranges::any_of(files.names_in("lib", library), [&](const std::string& name) {
    return toolkit::is_shared_library(name) && loader::defines(files.find("lib/" + name), symbol);
  });
}

std::vector<const Install*> KnownInstalls::matching(const ToolkitFilter& wanted) const {
  if (!installs_) installs_ = find_installs(environment_);
  std::vector<const Install*> found;
  for (const KnownInstall& install : *installs_) {
    if (wanted(install)) found.push_back(&install);
  }
  return found;
}

std::vector<const Install*> KnownInstalls::with_library(const std::string& name) const {
  if (!toolkit::is_nvidia_library(name)) return {};
  return matching([&](const KnownInstall& install) { return install.has_library(name); });
}

std::vector<const Install*> KnownInstalls::with_symbol(const std::string& symbol,
                                                       const std::string& library) const {
  return matching([&](const Install& install) { return has_symbol(install, symbol, library); });
}

Strings names_of(const std::vector<const Install*>& installs) {
  Strings names;
  for (const Install* install : installs) names.push_back(install->name);
  return names;
}

Places read_only_places(const Environment& environment) {
  Places places = Places::from(environment);
  places.borrowed = true;
  return places;
}

bool holds_libdevice(const fs::path& root) { return !expand(root, "nvvm/libdevice/libdevice*.bc").empty(); }

}  // namespace cudaenv::doctor
