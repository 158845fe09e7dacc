#include "loader/search.hpp"

#include <array>

#include "base/places.hpp"
#include "loader/loader_cache.hpp"

namespace cudaenv::loader {
namespace {

std::string multiarch_folder() { return fmt::format("lib/{}-linux-gnu", host_processor()); }

const Strings& default_folders() {
  static const Strings folders =
      is_folder("/usr/" + multiarch_folder())
          ? Strings{"/" + multiarch_folder(), "/usr/" + multiarch_folder(), "/lib", "/usr/lib"}
          : Strings{"/lib64", "/usr/lib64"};
  return folders;
}

std::string expand_tokens(std::string text, const fs::path& owner) {
  if (!contains(text, "$")) return text;
  const std::array<std::pair<std::string_view, std::string>, 3> tokens{
      {{"LIB", default_folders()[0].substr(1)},
       {"PLATFORM", host_processor()},
       {"ORIGIN", owner.parent_path().string()}}};
  for (const auto& [token, value] : tokens) {
    text = replace_all(replace_all(text, fmt::format("${{{}}}", token), fmt::format("${}", token)),
                       fmt::format("${}", token), value);
  }
  return text;
}

/// The loader passes over files for another processor, and stops at any other file of that name.
bool stops_the_search(const fs::path& path) {
  const auto head = read_file(path, sizeof(Elf64_Ehdr));
  if (!head) return false;
  if (head->size() < sizeof(Elf64_Ehdr) || !head->starts_with(ELFMAG)) return true;
  return Elf(*head).processor() == host_processor();
}

}  // namespace

std::string_view to_string(Rule rule) {
  constexpr std::array<std::string_view, 6> names{"preload", "rpath", "ld_library_path",
                                                  "runpath", "cache", "default"};
  return names.at(static_cast<std::size_t>(rule));
}

Strings preloaded_names(const Environment& environment) {
  std::string listed = environment.get("LD_PRELOAD");
  for (const std::string& line : split(read_or_empty("/etc/ld.so.preload"), '\n'))
    listed += fmt::format(" {}", before(line, "#"));
  return words(replace_all(listed, ":", " "));
}

Requester Requester::read(const fs::path& path) {
  const MappedFile file(path);
  return {path, Elf(file.bytes()).linkage()};
}

LibrarySearch::LibrarySearch(const Environment& environment, const fs::path& cache)
    : library_path_(replace_all(environment.get("LD_LIBRARY_PATH"), ";", ":")), cache_(cache) {}

std::vector<LibraryHit> LibrarySearch::candidates(const std::string& name,
                                                  const std::vector<Requester>& chain) const {
  const Requester nobody;
  const Requester& asker = chain.empty() ? nobody : chain.front();
  if (contains(name, "/")) return {{absolute_path(expand_tokens(name, asker.path)), Rule::default_folder}};

  std::vector<LibraryHit> all;
  const auto add_folders = [&](const std::string& list, const fs::path& owner, Rule rule) {
    for (const std::string& folder : split(list, ':')) {
      all.push_back(
          {absolute_path(fs::path(folder.empty() ? "." : expand_tokens(folder, owner)) / name), rule});
    }
  };
  if (!asker.linkage.runpath) {
    for (const Requester& ancestor : chain)
      add_folders(ancestor.linkage.rpath.value_or(""), ancestor.path, Rule::rpath);
  }
  add_folders(library_path_, chain.empty() ? fs::path() : chain.back().path, Rule::ld_library_path);
  add_folders(asker.linkage.runpath.value_or(""), asker.path, Rule::runpath);
  const bool skips_defaults = asker.linkage.skips_default_folders;
  for (const fs::path& path : cached_libraries(cache_.bytes(), name)) {
    if (!skips_defaults || !includes(default_folders(), path.parent_path().string()))
      all.push_back({path, Rule::cache});
  }
  if (!skips_defaults) add_folders(join(default_folders(), ":"), {}, Rule::default_folder);
  return all;
}

std::vector<LibraryHit> LibrarySearch::copies(const std::string& name,
                                              const std::vector<Requester>& chain) const {
  std::vector<LibraryHit> found;
  for (const LibraryHit& candidate : candidates(name, chain)) {
    const auto is_same = [&](const LibraryHit& hit) { return same_file(hit.path, candidate.path); };
    if (stops_the_search(candidate.path) && std::ranges::none_of(found, is_same)) found.push_back(candidate);
  }
  return found;
}

fs::path LibrarySearch::find(const std::string& name, const std::vector<Requester>& chain) const {
  for (const LibraryHit& candidate : candidates(name, chain)) {
    if (stops_the_search(candidate.path)) return candidate.path;
  }
  return {};
}

}  // namespace cudaenv::loader
