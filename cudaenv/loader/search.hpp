#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "loader/elf.hpp"
#include "loader/mapped_file.hpp"

namespace cudaenv::loader {

/// The step of the loader's search that finds a file.
enum class Rule { preload, rpath, ld_library_path, runpath, cache, default_folder };
std::string_view to_string(Rule rule);

struct LibraryHit {
  fs::path path;  ///< As the loader spells it. `$ORIGIN` is this path's folder, not the real file's.
  Rule rule;
};

/// From LD_PRELOAD and /etc/ld.so.preload.
Strings preloaded_names(const Environment& environment);

/// A loaded file that asks for a library.
struct Requester {
  fs::path path;
  Linkage linkage;

  static Requester read(const fs::path& path);
};

/// glibc's search order, worked out from files without loading any.
class LibrarySearch {
 public:
  explicit LibrarySearch(const Environment& environment, const fs::path& cache = "/etc/ld.so.cache");

  /// Every distinct copy of `name`, the winner first. `chain` is the file that asks, then the one that
  /// loaded it, up to the program; RPATH is inherited along it and RUNPATH is not.
  std::vector<LibraryHit> copies(const std::string& name, const std::vector<Requester>& chain = {}) const;
  /// The winner's path, or an empty one.
  fs::path find(const std::string& name, const std::vector<Requester>& chain = {}) const;

 private:
  std::vector<LibraryHit> candidates(const std::string& name, const std::vector<Requester>& chain) const;

  std::string library_path_;
  MappedFile cache_;
};

}  // namespace cudaenv::loader
