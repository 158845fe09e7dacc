#pragma once

#include "loader/search.hpp"
#include "probe/options.hpp"
#include "probe/report.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::probe {

using machine::Answers;
using toolkit::Contents;
using toolkit::LibraryInfo;

/// Loads one library by the name that programs use, and judges what the loader gave.
class LibraryCheck {
 public:
  /// `selected` is the expected combination's files. All arguments must outlive the check.
  LibraryCheck(const LibraryInfo& library, const VerifyOptions& options, const Contents& selected,
               const loader::LibrarySearch& search);

  const std::string& soname() const { return soname_; }
  /// It has no command when there is no such library to load.
  Job job() const;
  ComponentReport judge(const Outcome& outcome) const;

 private:
  /// A library that the front one opens or needs, such as `libcudnn_ops.so.9` or `libcublasLt.so.12`.
  struct Part {
    std::string name;
    fs::path path;  ///< Where it resolves; empty for nowhere.
  };

  std::string reachable_name() const;
  void resolve_parts();
  bool is_selected(const std::string& name, const fs::path& path) const;
  bool is_pythons(const fs::path& path) const;
  Version version_of(const fs::path& path, const Answers& answers) const;
  bool find_damage(ComponentReport& report) const;
  bool find_stray_part(ComponentReport& report, const Answers& answers) const;
  void judge_origin(ComponentReport& report, const Answers& answers) const;
  void check_other_names(ComponentReport& report, const Answers& answers) const;
  void check_python(ComponentReport& report) const;

  const LibraryInfo& library_;
  const VerifyOptions& options_;
  const Contents& selected_;
  const loader::LibrarySearch& search_;
  bool in_selection_ = false;
  std::string soname_;
  fs::path front_;
  std::vector<Part> parts_;
};

}  // namespace cudaenv::probe
