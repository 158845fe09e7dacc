#include "view/links.hpp"

#include "base/writing.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv {

void add_unversioned_names(Contents& contents) {
  for (const std::string& name : contents.names_in("lib")) {
    const std::string bare = cat("lib/", stem_of(name), ".so");
    if (!is_shared_library(name) || !contents.find(bare).empty()) continue;
    const std::string soname = contents.soname(stem_of(name));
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

}  // namespace cudaenv
