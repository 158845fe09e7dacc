#include "view/links.hpp"

#include "base/writing.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv {

namespace {

/// cuDNN 9 asks for `libcudnn_ops.so.9.10.2` and `.9.10` before `.9`, which is all that a wheel has.
/// Without these names, another install of that version further down the path would supply the parts.
void add_exact_cudnn_names(Contents& contents) {
  const Version version = embedded_version(contents, *library_info("cudnn"));
  if (version[0] < 9) return;
  for (const std::string& name : contents.names_in("lib", "libcudnn_")) {
    if (suffix_of(name) != version.head(1)) continue;
    for (const Version& suffix : {version, version.release()}) {
      contents.add(cat("lib/", stem_of(name), ".so.", suffix), contents.find("lib/" + name));
    }
  }
}

}  // namespace

void add_unversioned_names(Contents& contents) {
  add_exact_cudnn_names(contents);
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
