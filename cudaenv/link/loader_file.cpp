#include "link/loader_file.hpp"

#include "link/state.hpp"
#include "link/trust.hpp"
#include "loader/loader_cache.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::link {
namespace {

constexpr const char* main_configuration = "/etc/ld.so.conf";

bool goes_through(const fs::path& folder, const fs::path& link) {
  return includes(steps_to(folder), real_path(link.parent_path()) / name_of(link));
}

/// Its cudart's soname, which two toolkits share only if either can stand in for the other.
std::string runtime_in(const fs::path& libraries) {
  const Strings names = list_names(libraries, "libcudart.so.");
  return names.empty() ? "" : std::ranges::min(names, {}, &std::string::size);
}

/// Whether the first folder that has, or will have, any of the new libraries is the link's.
bool link_comes_first(const fs::path& link, const fs::path& libraries, const Paths& configured) {
  Strings names = list_names(libraries, "lib");
  std::erase_if(names, [](const std::string& name) { return !toolkit::is_shared_library(name); });
  const fs::path root = libraries.parent_path();
  for (const fs::path& folder : configured) {
    if (is_within(folder, link) &&
        same_file(fmt::format("{}{}", root, folder.string().substr(link.size())), libraries))
      return true;
    if (!goes_through(folder, link) && !first_existing(folder, names).empty()) return false;
  }
  return false;
}

}  // namespace

bool is_indexed_through(const fs::path& link) {
  return std::ranges::any_of(loader::configured_library_folders(),
                             [&](const fs::path& folder) { return goes_through(folder, link); });
}

std::string loader_file_for(const fs::path& link, const fs::path& libraries, const fs::path& former) {
  if (!is_folder(fs::path(loader_file).parent_path())) return {};
  const Paths configured = loader::configured_library_folders(main_configuration, loader_file);
  const auto is_listed = [&](const fs::path& folder) {
    return std::ranges::any_of(configured, [&](const fs::path& other) {
      return same_file(other, folder) && !goes_through(other, link);
    });
  };
  Strings runtimes{"", runtime_in(libraries)};
  Strings others;
  const auto keep = [&](const fs::path& now, const fs::path& afterwards) {
    // A toolkit that was linked with --allow-user-owned is not trusted beyond that.
    if (includes(runtimes, runtime_in(now)) || is_listed(now) || !sharing_obstacle({now}, link).empty() ||
        afterwards.string().find_first_of("#=\n") != std::string::npos)
      return;
    runtimes.push_back(runtime_in(now));
    others.push_back(afterwards.string());
  };
  if (is_indexed_through(link)) keep(real_path(link) / "lib64", former / "lib64");
  for (const fs::path& folder : loader::configured_library_folders(loader_file)) {
    if (!goes_through(folder, link)) keep(folder, folder);
  }
  if (others.empty() && !is_present(loader_file) && link_comes_first(link, libraries, configured)) return {};
  others.insert(others.begin(), (link / "lib64").string());
  return fmt::format("# Written by cudaenv link, so that programs get the linked toolkit.\n{}\n",
                     join(others, "\n"));
}

fs::path file_listing_ahead(const fs::path& library) {
  const auto holds_it = [&](const fs::path& folder) { return same_file(folder / name_of(library), library); };
  for (const fs::path& file : expand(fs::path(loader_file).parent_path(), "*.conf")) {
    if (file.string() < loader_file &&
        std::ranges::any_of(loader::configured_library_folders(file), holds_it))
      return file;
  }
  const std::string text = read_or_empty(main_configuration);
  return std::ranges::any_of(words(before(text, "\ninclude")), holds_it) && !text.starts_with("include")
             ? main_configuration
             : "";
}

}  // namespace cudaenv::link
