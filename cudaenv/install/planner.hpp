#pragma once

// From what is wanted to what must be fetched, and from where. Nothing is changed here.

#include "install/managed.hpp"

namespace cudaenv::install {

struct Step {
  Recipe recipe;
  Source* source = nullptr;            ///< Null for local files.
  fs::path root;                       ///< Set once it is installed.
  std::optional<ManagedInstall> base;  ///< An install that it adds to.

  bool is_done() const { return !root.empty(); }
  bool needs(const Package& package) const { return !base || base->recipe.find(package) == nullptr; }
};

class Planner {
 public:
  /// `sources` are tried in order. `insists` means that the user chose the only one.
  Planner(const InstallContext& context, Strings sources, bool insists)
      : context_(context), order_(std::move(sources)), insists_(insists) {}

  /// The best managed install that already answers the requirement.
  std::optional<Step> installed(const Requirement& required) const;
  /// From the first source that has it for the target GPUs and, for a toolkit, with its compiler.
  Step plan(const Requirement& required);
  Step plan(const Recipe& locked);
  /// Looks at the installs again: the step may be done, or have an install to add to.
  void settle(Step& step) const;

  Source& source(const std::string& name);
  const Strings& order() const { return order_; }

 private:
  bool suits_gpus(const Requirement& required, const Recipe& recipe) const;
  std::vector<ManagedInstall> known() const;
  std::vector<ManagedInstall> answering(const Requirement& required) const;

  const InstallContext& context_;
  Strings order_;
  bool insists_;
  std::map<std::string, std::unique_ptr<Source>> sources_;
};

}  // namespace cudaenv::install
