#pragma once

#include "link/moves.hpp"
#include "probe/options.hpp"
#include "probe/report.hpp"

namespace cudaenv::link {

using toolkit::Combination;

struct LinkOptions {
  bool move_aside = false;
  bool allow_user_owned = false;
  bool dry_run = false;
};

struct LinkResult {
  Strings steps;
  std::optional<probe::Report> report;  ///< Nothing for a dry run or an undo.
  bool rolled_back = false;
  fs::path listed_ahead;  ///< After a rollback, the loader's file that kept another toolkit in front.
  bool ok = true;
};

/// Switches one link, with the checks before and after.
class Linker {
 public:
  Linker(const fs::path& link, const Environment& environment);

  const fs::path& link() const { return link_; }
  bool is_default() const;
  bool has_permission() const;
  /// Why the default link must not point at this; empty when it may.
  std::string obstacle(const Combination& combination) const;

  /// The toolkit is probed first, and again through the link in a clean environment: the default link by
  /// the system's loader, any other by its own lib64. A failure there, or in any step, puts everything back.
  LinkResult point_at(const Combination& combination, const LinkOptions& options) const;
  LinkResult undo(bool dry_run) const;

  static probe::Criteria criteria() { return {.allow_unreachable = true, .allow_incompatible = true}; }

 private:
  fs::path state_folder() const;
  fs::path record_file() const;
  fs::path aside_for(const LinkOptions& options) const;
  LinkMove plan(const Combination& combination, const fs::path& home, const fs::path& aside) const;
  void carry_out(const LinkMove& move, const Combination& combination, LinkResult& result) const;
  probe::Report probe(const Combination& combination, const fs::path& home, bool with_library_path) const;

  fs::path link_;
  const Environment& environment_;
  Places places_;
};

}  // namespace cudaenv::link
