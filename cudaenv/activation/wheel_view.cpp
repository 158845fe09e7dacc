#include "activation/wheel_view.hpp"

#include "python/wheel_libraries.hpp"
#include "toolkit/catalogue.hpp"
#include "view/links.hpp"
#include "view/store.hpp"

namespace cudaenv {
namespace {

/// Whether the two share a soname, and the wheel's is the older.
bool is_older(const WheelLibraries& wheels, std::string_view component, const Version& selected) {
  const auto own = wheels.versions.find(component);
  return own != wheels.versions.end() && own->second[0] == selected[0] &&
         own->second.head(selected.size()) < selected;
}

}  // namespace

fs::path wheel_view(const Python& python, const Install& toolkit, const Places& places) {
  if (!may_have_wheel_libraries(python)) return {};
  const Version cudart = toolkit.version_of("cudart");
  ViewPlan plan;
  std::string identity = cat(host_processor(), toolkit.release[0], ' ', cudart);
  for (const fs::path& site : python.site_folders) {
    if (!is_folder(site)) continue;
    plan.sources.push_back(site);
    identity += cat('\n', site);
  }
  plan.name = "wheels-" + digest(identity);
  plan.stamp = stamp_of(python.site_folders);
  plan.fill = [&](const fs::path& view) {
    WheelLibraries wheels = wheel_libraries(python, toolkit.release[0]);
    if (is_older(wheels, "cudart", cudart)) {
      wheels.contents.drop([&](std::string_view name) {
        return stem_of(name) == "libcudart" && suffix_of(name)[0] == cudart[0];
      });
    }
    add_unversioned_names(wheels.contents);
    link_members(wheels.contents, view);
  };
  const fs::path libraries = ensure_view(places, plan) / "lib";
  return is_folder(libraries) ? libraries : fs::path();
}

Strings older_wheel_libraries(const Python& python, const Combination& combination) {
  if (!may_have_wheel_libraries(python)) return {};
  const WheelLibraries wheels = wheel_libraries(python, combination.toolkit.release[0]);
  Strings older;
  for (const LibraryInfo& library : known_libraries()) {
    if (library.component != "cudart" &&
        is_older(wheels, library.component, combination.version_of(library.component))) {
      older.push_back(cat(library.title, ' ', wheels.versions.find(library.component)->second));
    }
  }
  return older;
}

}  // namespace cudaenv
