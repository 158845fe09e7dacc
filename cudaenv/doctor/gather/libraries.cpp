// The files behind the libraries that a native program gets.

#include "doctor/gather/gather.hpp"

#include "toolkit/file_versions.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::doctor {
namespace {

void look_at_library(Facts& facts, const fs::path& file) {
  if (file.empty()) return;
  Paths folders = facts.environment.folders("LD_LIBRARY_PATH");
  std::erase_if(folders, [&](const fs::path& folder) {
    return std::ranges::none_of(list_names(folder, toolkit::stem_of(name_of(file))),
                                [&](const std::string& name) { return same_file(folder / name, file); });
  });
  look_at(facts, file).given_by = folders;
}

bool has_twin_part(const ComponentReport& addon) {
  if (addon.offender.empty() || addon.offender == addon.path) return false;
  const auto name = fmt::format("{}.so.{}", toolkit::stem_of(name_of(addon.offender)), addon.version[0]);
  const Version own = version_of_part(name, addon.path.parent_path() / name);
  return !own.empty() && own == version_of_part(name, addon.offender);
}

/// The toolkit's header, or else the system's.
VersionedFile addon_header(Contents files, const toolkit::LibraryInfo& addon) {
  const auto is_its = [&](std::string_view name) { return toolkit::addon_owning(name) == addon.component; };
  for (const fs::path& folder : toolkit::header_folders("/usr")) files.add_folder("include", folder, is_its);
  const fs::path header = version_header(files, addon);
  return {header, header_version(header, addon)};
}

void gather_nccl_copies(Facts& facts) {
  const std::vector<LibraryHit> copies = loader::LibrarySearch(facts.environment).copies("libnccl.so.2");
  if (copies.size() < 2 || copies[0].rule != Rule::ld_library_path || facts.switched) return;
  for (const LibraryHit& copy : copies) {
    if (copy.rule == Rule::ld_library_path && !facts.nccl_copies.empty()) continue;
    Contents alone;
    alone.add("lib/libnccl.so.2", copy.path);
    const Version embedded = embedded_version(alone, *toolkit::library_info("nccl"));
    facts.nccl_copies.push_back(
        {copy.path, embedded.empty() ? toolkit::file_name_version(copy.path) : embedded});
    look_at_library(facts, copy.path);
  }
}

void gather_links(Facts& facts, const Contents& files) {
  const Paths system{"/usr/lib", "/usr/lib64", "/usr/lib/" + host_processor() + "-linux-gnu",
                     "/usr/local/lib"};
  Paths folders = system;
  append(folders, facts.environment.folders("LD_LIBRARY_PATH"));
  if (facts.toolkit) folders.push_back(facts.toolkit_home / "lib64");
  std::set<fs::path> seen;
  for (const fs::path& folder : folders) {
    if (!seen.insert(look_at(facts, folder).real).second) continue;
    for (const std::string& name : list_names(folder, "lib")) {
      const fs::path path = folder / name;
      if (!toolkit::is_nvidia_library(name) || !toolkit::is_shared_library(name) || !is_link(path)) continue;
      LibraryLink& link =
          facts.library_links.emplace_back(LibraryLink{path, link_target(path), real_path(path)});
      const bool is_packaged =
          is_within(link.target, "/etc/alternatives") || same_file(link.real.parent_path(), folder);
      if (is_packaged || !includes(system, folder)) continue;
      const fs::path own = real_path(files.find("lib/" + files.soname(toolkit::stem_of(name))));
      // A link under another major's soname serves other programs, and hides nothing.
      const bool is_rival = name.ends_with(".so") || name == files.soname(toolkit::stem_of(name));
      if (is_rival && is_file(own) && !same_file(own, link.real)) link.toolkits_own = own;
    }
  }
}

}  // namespace

Version version_of_part(const std::string& name, const fs::path& file) {
  const toolkit::LibraryInfo* addon = toolkit::library_info(toolkit::addon_owning(name));
  return addon != nullptr && addon->parts() != nullptr ? addon->parts()->version_of(file)
                                                       : toolkit::file_name_version(file).head(3);
}

void gather_libraries(Facts& facts, const Contents& files) {
  for (const ComponentReport& library : facts.report.components) {
    look_at_library(facts, library.path);
    look_at_library(facts, library.offender);
    if (!toolkit::is_addon(library.component) || library.path.empty()) continue;
    if (has_twin_part(library)) facts.with_twin_part.push_back(library.component);
    if (facts.can_compile() && !library.is_pythons)
      facts.addon_headers[library.component] = addon_header(files, *toolkit::library_info(library.component));
  }
  gather_nccl_copies(facts);
  gather_links(facts, files);
}

}  // namespace cudaenv::doctor
