// Add-ons on their own: an unpacked archive, or a system prefix where apt may keep several majors.

#include <set>

#include "toolkit/catalogue.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::toolkit {
namespace {

/// apt installs `cudnn_v8.h`, and its alternatives decide which major `cudnn.h` is.
void add_headers(Contents& contents, const Contents& all, const LibraryInfo& library, int major_version) {
  const std::string suffix = fmt::format("_v{}.h", major_version);
  for (const std::string& name : all.names_in("include", library.stem.substr(3))) {
    if (!name.ends_with(suffix)) continue;
    contents.add("include/" + name, all.find("include/" + name));
    contents.add(fmt::format("include/{}.h", before(name, suffix)), all.find("include/" + name));
  }
  if (header_version(version_header(all, library), library)[0] != major_version) return;
  for (const std::string& name : all.names_in("include", library.stem.substr(3))) {
    const fs::path header = all.find("include/" + name);
    if (!header.empty()) contents.add("include/" + name, header);
  }
}

}  // namespace

std::vector<Found> find_addons(const fs::path& root) {
  const bool shared = is_shared_prefix(root);
  Contents all;
  for (const fs::path& folder : library_folders(root)) {
    if (shared && !is_within(folder, root / "lib") && folder != root / "lib64") continue;
    // In a shared prefix, a link that leads elsewhere is a second path to some other install.
    all.add_folder("lib", folder, [&](std::string_view name) {
      return !addon_owning(name).empty() &&
             (!shared || real_path(folder / std::string(name)).parent_path() == folder);
    });
  }
  if (all.members().empty()) return {};
  for (const fs::path& folder : header_folders(root)) {
    all.add_folder("include", folder, [](std::string_view name) { return !addon_owning(name).empty(); });
  }

  std::vector<Found> found;
  for (const std::string_view component : addon_components()) {
    const LibraryInfo& library = *library_info(component);
    std::set<int> majors;
    for (const std::string& name : all.names_in("lib", fmt::format("{}.so.", library.stem)))
      majors.insert(suffix_of(name)[0]);
    for (const int major_version : majors) {
      Found addon{.kind = name_of(root) == "usr" ? Kind::distro : Kind::system,
                  .variant = fmt::format("{}{}", component, major_version),
                  .watched = all.folders()};
      if (is_file(root / managed_mark)) addon.kind = Kind::managed;
      addon.contents.take(all, [&](std::string_view name) {
        const bool is_static = name.ends_with(".a") && majors.size() == 1;
        return name.starts_with(library.stem) && (is_static || suffix_of(name)[0] == major_version);
      });
      add_headers(addon.contents, all, library, major_version);
      found.push_back(std::move(addon));
    }
  }
  return found;
}

}  // namespace cudaenv::toolkit
