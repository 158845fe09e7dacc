#include "loader/load_plan.hpp"

#include <sys/stat.h>

#include <deque>
#include <unordered_map>

#include "base/error.hpp"

namespace cudaenv::loader {
namespace {

constexpr std::size_t most_loads = 8192;

std::pair<std::uint64_t, std::uint64_t> inode_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino};
}

struct Need {
  std::size_t file;
  std::string_view version;
};
using Needs = std::unordered_multimap<std::string_view, Need>;

void strike_defined(Needs& needs, const std::vector<ElfSymbol>& symbols) {
  for (const ElfSymbol& symbol : symbols) {
    if (!symbol.defined) continue;
    for (auto [need, end] = needs.equal_range(symbol.name); need != end;) {
      const std::string_view version = need->second.version;
      const bool fits = version.empty() || symbol.version.empty() || version == symbol.version;
      need = fits ? needs.erase(need) : std::next(need);
    }
  }
}

}  // namespace

LoadPlan::LoadPlan(const Environment& environment, const fs::path& program) : search_(environment) {
  Load first{.name = name_of(program), .path = program, .by_path = true};
  // The kernel resolves a program's links, so its $ORIGIN is the real folder. A library's is not.
  const bool is_executable = !Requester::read(program).linkage.interpreter.empty();
  if (is_executable) first.path = real_path(program);
  add(std::move(first), 0);
  for (const std::string& name : preloaded_names(environment)) {
    const std::size_t before_it = loads_.size();
    if (!locate(name).empty()) request(name, 0, 0);  // The loader goes on without a missing one.
    if (loads_.size() == before_it) continue;
    loads_.back().rule = Rule::preload;
    loads_.back().by_path = false;
  }
  load_dependencies();
}

void LoadPlan::open(const std::string& name, const fs::path& caller) {
  request(name, index_of(caller), 0);
  load_dependencies();
}

fs::path LoadPlan::locate(const std::string& name, const fs::path& caller) const {
  const Load* loaded = find(name);
  return loaded != nullptr ? loaded->path : search_.find(name, chain_of(index_of(caller)));
}

const Load* LoadPlan::find(const std::string& name) const {
  const auto known = by_name_.find(name);
  return known == by_name_.end() ? nullptr : &loads_[known->second];
}

std::size_t LoadPlan::index_of(const fs::path& file) const {
  const auto known = by_inode_.find(inode_of(file));
  return known == by_inode_.end() ? 0 : known->second;
}

std::vector<Requester> LoadPlan::chain_of(std::size_t index) const {
  std::vector<Requester> chain;
  for (;; index = parents_[index]) {
    chain.push_back({loads_[index].path, loads_[index].linkage});
    if (index == 0) return chain;
  }
}

void LoadPlan::request(const std::string& name, std::size_t asker, std::size_t parent) {
  if (by_name_.contains(name)) return;
  const std::vector<LibraryHit> copies = search_.copies(name, chain_of(asker));
  Load load{.name = name, .by_path = contains(name, "/"), .needed_by = loads_[asker].path};
  if (copies.empty()) {
    // Another file may still find it, by its own RUNPATH.
    if (std::ranges::find(loads_, name, &Load::name) == loads_.end()) add(std::move(load), parent);
  } else if (const auto same = by_inode_.find(inode_of(copies[0].path)); same != by_inode_.end()) {
    by_name_.emplace(name, same->second);
  } else {
    load.path = copies[0].path;
    load.rule = copies[0].rule;
    load.losers.assign(copies.begin() + 1, copies.end());
    by_name_.emplace(name, loads_.size());
    add(std::move(load), parent);
  }
}

void LoadPlan::add(Load load, std::size_t parent) {
  if (loads_.size() == most_loads)
    throw bad_input(fmt::format("{} leads to more than {} libraries", load.needed_by, most_loads),
                    "name one file");
  if (!load.path.empty()) {
    const MappedFile file(load.path);
    const Elf elf(file.bytes());
    load.linkage = elf.linkage();
    if (!elf.valid() || elf.truncated()) load.damage = elf.valid() ? "is truncated" : "is not a library";
    if (!load.linkage.soname.empty()) by_name_.emplace(load.linkage.soname, loads_.size());
    if (load.by_path) load.name = load.linkage.soname.empty() ? name_of(load.path) : load.linkage.soname;
    by_inode_.emplace(inode_of(load.path), loads_.size());
  }
  loads_.push_back(std::move(load));
  parents_.push_back(parent);
}

/// Breadth first, which decides who asks first for a name, and so which copy everyone gets.
void LoadPlan::load_dependencies() {
  for (; expanded_ < loads_.size(); ++expanded_) {
    for (const std::string& name : Strings(loads_[expanded_].linkage.needed))
      request(name, expanded_, expanded_);
  }
}

std::vector<Unresolved> LoadPlan::unresolved() const {
  std::deque<MappedFile> files;
  std::vector<std::vector<ElfSymbol>> symbols;
  Needs needs;
  for (const Load& load : loads_) {
    symbols.push_back(Elf(files.emplace_back(load.path).bytes()).symbols());
    for (const ElfSymbol& symbol : symbols.back()) {
      if (!symbol.defined && !symbol.weak) needs.emplace(symbol.name, Need{files.size() - 1, symbol.version});
    }
  }
  for (const std::vector<ElfSymbol>& all : symbols) strike_defined(needs, all);

  std::vector<Unresolved> missing;
  std::map<std::pair<std::size_t, std::string>, std::string> library_of_version;
  for (std::size_t index = 0; index < loads_.size(); ++index) {
    for (const auto& [name, versions] : Elf(files[index].bytes()).needed_versions()) {
      const auto library = by_name_.find(name);
      // A library with no versions at all draws only a warning from the loader.
      const Strings defined =
          library == by_name_.end() ? Strings() : Elf(files[library->second].bytes()).defined_versions();
      for (const std::string& version : versions) {
        library_of_version[{index, version}] = name;
        if (!defined.empty() && !includes(defined, version))
          missing.push_back({loads_[index].path, "", version, name});
      }
    }
  }
  std::map<std::pair<std::size_t, std::string_view>, std::string> in_order;
  for (const auto& [name, need] : needs) in_order[{need.file, name}] = need.version;
  for (const auto& [key, version] : in_order) {
    missing.push_back(
        {loads_[key.first].path, std::string(key.second), version, library_of_version[{key.first, version}]});
  }
  return missing;
}

bool defines(const fs::path& library, const std::string& name) {
  const MappedFile file(library);
  const Elf elf(file.bytes());
  const auto is_it = [&](const ElfSymbol& symbol) { return symbol.defined && symbol.name == name; };
  return std::ranges::any_of(elf.symbols(), is_it) || includes(elf.defined_versions(), name);
}

}  // namespace cudaenv::loader
