#include "cli/commands.hpp"
#include "cli/installing.hpp"
#include "selection/lock_file.hpp"
#include "selection/pin.hpp"

namespace cudaenv::cli {
namespace {

/// What is installed, since that is what the project was tried with; else what `install` would take.
selection::Recipe recipe_for(const install::Requirement& required, install::Planner& planner,
                             const install::InstallContext& install_context, const Arguments& arguments) {
  install::Requirement any_profile = required;
  if (!arguments.has("profile")) any_profile.profile = selection::Profile::minimal;
  if (const std::optional<install::Step> step = planner.installed(any_profile)) return step->recipe;
  install::Step step = planner.plan(required);
  if (std::ranges::count(step.recipe.packages, "", &selection::Package::sha256) != 0) {
    const install::ManagedInstalls managed(install_context.state);
    const FileLock lock = managed.lock(install_context.say);
    step.source->learn_hashes(step.recipe, TemporaryFolder(managed.staging()).path());
  }
  return step.recipe;
}

int run_lock(Context& context, const Arguments& arguments) {
  const fs::path pin = selection::find_pin(selection::shell_folder(context.environment));
  if (pin.empty())
    throw bad_input(fmt::format("there is no {} here or above", selection::pin_name),
                    "`cudaenv local VERSION` writes one");
  selection::Request request = selection::read_pin(pin);
  const fs::path file = selection::lock_beside(pin);
  selection::Lock lock = selection::read_lock(file).value_or(selection::Lock());
  if (lock.request != request.text()) {
    for (const auto& [platform, recipes] : lock.platforms) {
      if (platform != selection::host_platform())
        context.console.warn(fmt::format("the pin has changed, so lock it again on {}", platform));
    }
    lock = {.request = request.text()};
  }

  const install::InstallContext install_context = install_context_for(context, arguments);
  install::Planner planner = planner_for(install_context, arguments);
  std::vector<selection::Recipe>& recipes = lock.platforms[selection::host_platform()];
  recipes = {recipe_for(toolkit_wanted(request, context, arguments), planner, install_context, arguments)};
  for (const install::Requirement& required : addons_wanted(request, recipes[0].cuda))
    recipes.push_back(recipe_for(required, planner, install_context, arguments));
  selection::write_lock(file, lock);

  Strings locked;
  for (const selection::Recipe& recipe : recipes)
    locked.push_back(fmt::format("{} from {}", install::title_of(recipe), recipe.source));
  context.console.print(fmt::format("Locked {} for {} in {}", join(locked, ", "), selection::host_platform(),
                                    context.places.show(file)));
  return exit_done;
}

}  // namespace

Command lock_command() {
  return {.name = "lock",
          .summary = "Record the exact packages for this project's pin in cudaenv.lock",
          .options = {from_option(), profile_option(), mirror_option(), gpu_option(), python_option()},
          .run = run_lock};
}

}  // namespace cudaenv::cli
