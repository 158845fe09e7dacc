#include "view/links.hpp"

#include "base/writing.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::view {

namespace {

/// cuDNN 9 asks for `libcudnn_ops.so.9.10.2` and `.9.10` before `.9`, which is all that a wheel has.
/// Without these names, another install of that version further down the path would supply the parts.
void add_exact_part_names(Contents& contents, const toolkit::LibraryInfo& library) {
  const fs::path front = contents.find("lib/" + contents.soname(library.stem));
  for (const std::string& name : contents.names_in("lib", library.stem)) {
    const Version version = toolkit::suffix_of(library.parts()->exact_name(front, name));
    if (version.empty()) continue;
    for (const Version& suffix : {version, version.release()}) {
      contents.add(fmt::format("lib/{}.so.{}", toolkit::stem_of(name), suffix), contents.find("lib/" + name));
    }
  }
}

}  // namespace

void add_unversioned_names(Contents& contents) {
  for (const toolkit::LibraryInfo& library : toolkit::known_libraries()) {
    if (library.parts() != nullptr) add_exact_part_names(contents, library);
  }
  for (const std::string& name : contents.names_in("lib")) {
    const std::string bare = fmt::format("lib/{}.so", toolkit::stem_of(name));
    if (!toolkit::is_shared_library(name) || !contents.find(bare).empty()) continue;
    const std::string soname = contents.soname(toolkit::stem_of(name));
    if (soname.empty()) continue;
    contents.drop([&](std::string_view dangling) { return dangling == bare.substr(4); });
    contents.add(bare, contents.find("lib/" + soname));
  }
}

void link_members(const Contents& contents, const fs::path& folder) {
  for (const auto& [place, sources] : contents.members()) {
    const fs::path link = folder / place;
    make_folders(link.parent_path());
    if (sources.size() == 1) {
      make_link(sources[0], link);
      continue;
    }
    Contents merged;
    for (const fs::path& source : sources) merged.add_folder("", source);
    link_members(merged, link);
  }
}

}  // namespace cudaenv::view
