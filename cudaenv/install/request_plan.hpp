#pragma once

#include "install/installer.hpp"
#include "selection/choice.hpp"
#include "selection/runtime_choice.hpp"

namespace cudaenv::install {

/// The steps that a request, a project or some files take, given what is registered already.
class RequestPlan {
 public:
  RequestPlan(const InstallOptions& chosen, const InstallContext& where, const Caller& asker)
      : options(chosen), context(where), caller(asker) {}

  selection::Choice standing() const;
  toolkit::Install selected(selection::Choice choice);
  std::optional<toolkit::Install> registered(const selection::Choice& choice);
  /// A project's pin is not refused, since its other machines may need what this one cannot use.
  void refuse_useless_forward_driver(const Strings& words) const;
  void plan_files(const Strings& files);
  void plan_addons(const selection::Request& request, const Version& release);
  /// What Python's packages load of that CUDA, and no registered install has. `toolkit` is one of its major.
  void plan_runtime(selection::Request request, const Version& cuda);
  /// With `any_will_do`, a registered toolkit that has a compiler answers the request, whoever made it.
  void plan_request(selection::Request request, bool any_will_do);
  void plan_project();

  const InstallOptions& options;
  const InstallContext& context;
  const Caller& caller;
  registry::Registry registry{context.places};
  Planner planner = planner_for(context, options);
  std::vector<Step> steps;                      ///< A toolkit's comes first.
  std::optional<toolkit::Install> toolkit;      ///< The one that add-ons and a compiler are for.
  std::optional<selection::Request> automatic;  ///< The request, if it was `auto`.
  Paths lent_folders;  ///< Those with libraries that new ones load, and that are not fetched again.

 private:
  bool can_pair(const std::string& component, const std::string& wanted);
  void lend_libraries(const std::vector<selection::LibraryNeed>& needs, const Version& cuda);
  bool lacks_libraries();
  /// Any release of a major runs what was built for it, so another will do when no source has this one.
  Step runtime_step(Requirement runtime);
};

}  // namespace cudaenv::install
