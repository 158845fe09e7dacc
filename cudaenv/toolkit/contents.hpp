#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/files.hpp"

namespace cudaenv::toolkit {

/// An install's files by their place in NVIDIA's standard layout: `bin/nvcc`, `include/crt`,
/// `lib/libcudart.so.12`, `nvvm`. A place has several sources only when folders must be merged.
class Contents {
 public:
  using Members = std::map<std::string, Paths, std::less<>>;
  using Filter = std::function<bool(std::string_view name)>;

  /// The first file for a place wins.
  void add(const std::string& place, const fs::path& source);
  /// Adds the entries of `folder` under `section`, which is empty for the top level.
  void add_folder(const std::string& section, const fs::path& folder, const Filter& wanted = {});
  /// Adds what `other` has, by the name of each file.
  void take(const Contents& other, const Filter& wanted = {});
  void drop(const Filter& unwanted);

  /// The source of a place, which may lie inside a member that is a folder. Empty when there is none.
  fs::path find(std::string_view place) const;
  /// The names directly under a section that start with `prefix`.
  Strings names_in(std::string_view section, std::string_view prefix = {}) const;
  /// The name by which linked programs load a library, such as `libcudart.so.11.0`; or empty.
  /// Of several majors, it is the one that the unversioned name points to, else the newest.
  std::string soname(std::string_view stem) const;

  const Members& members() const { return members_; }
  /// The folders that were listed, and so change when the install does.
  const Paths& folders() const { return folders_; }

 private:
  Members members_;
  Paths folders_;
};

}  // namespace cudaenv::toolkit
