#pragma once

#include <map>
#include <string>
#include <vector>

#include "loader/search.hpp"

namespace cudaenv::loader {

/// One file in a process, or one name that could not be found.
struct Load {
  std::string name;  ///< As it was asked for.
  fs::path path;     ///< As the loader spells it; empty when it is missing.
  Rule rule = Rule::default_folder;
  bool by_path = false;  ///< Opened by its path, with no search.
  fs::path needed_by;
  std::vector<LibraryHit> losers;
  std::string damage;  ///< Why the file will not load, such as `is truncated`.
  Linkage linkage;
};

/// A symbol, or with no `symbol` a whole version, that nothing loaded defines.
struct Unresolved {
  fs::path needed_by;
  std::string symbol;
  std::string version;
  std::string library;  ///< The name of the library that should define it, where the file says.

  const std::string& name() const { return symbol.empty() ? version : symbol; }
};

/// What glibc would map into one process, worked out from files without loading any.
class LoadPlan {
 public:
  /// Starts a process, with what LD_PRELOAD names. A library may stand for the program, as under `ldd`.
  /// With an empty path, the program is one that needs nothing.
  LoadPlan(const Environment& environment, const fs::path& program);

  /// `dlopen` of a name or a path, called from a file that is loaded or else from the program.
  void open(const std::string& name, const fs::path& caller = {});
  /// Where `open` would find a name, without loading it.
  fs::path locate(const std::string& name, const fs::path& caller = {}) const;

  /// In load order, the program first.
  const std::vector<Load>& loads() const { return loads_; }
  /// The file that answers to a name, or null.
  const Load* find(const std::string& name) const;
  std::vector<Unresolved> unresolved() const;

 private:
  /// `asker` gives the search path; `parent` is the file whose RPATH the new one inherits.
  void request(const std::string& name, std::size_t asker, std::size_t parent);
  void add(Load load, std::size_t parent);
  void load_dependencies();
  std::vector<Requester> chain_of(std::size_t index) const;
  std::size_t index_of(const fs::path& file) const;

  LibrarySearch search_;
  std::vector<Load> loads_;
  std::vector<std::size_t> parents_;
  std::map<std::string, std::size_t> by_name_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> by_inode_;
  std::size_t expanded_ = 0;
};

/// Whether a library defines that symbol or that symbol version.
bool defines(const fs::path& library, const std::string& name);

}  // namespace cudaenv::loader
