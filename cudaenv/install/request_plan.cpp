#include "install/request_plan.hpp"

#include "activation/switch_plan.hpp"
#include "install/local_file.hpp"
#include "python/wheel_libraries.hpp"
#include "selection/forward_choice.hpp"
#include "selection/lock_file.hpp"
#include "selection/pairing.hpp"
#include "selection/pin.hpp"
#include "toolkit/forward_driver.hpp"

namespace cudaenv::install {

using selection::Choice, selection::Request;
using toolkit::Install;

Choice RequestPlan::standing() const {
  return selection::standing_choice(context.environment, context.places);
}

Install RequestPlan::selected(Choice choice) {
  choice.request.addons.clear();
  const auto found = selection::Selector(context.environment, context.places, registry, options.python)
                         .select(choice, selection::Scanning::once_if_needed);
  if (!found) throw bad_input("no toolkit is selected", "name one, as in `cudaenv install 12.4 cudnn`");
  return found->toolkit();
}

std::optional<Install> RequestPlan::registered(const Choice& choice) {
  try {
    return selected(choice);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool RequestPlan::can_pair(const std::string& component, const std::string& wanted) {
  try {
    const auto paired = selection::pair_addons(*toolkit, {.addons = {{component, wanted}}}, registry);
    const Install* driver = paired.forward_driver();
    return driver == nullptr ||
           kernel_obstacle(toolkit::read_forward_driver(driver->root), toolkit->release, context).empty();
  } catch (const Error&) {
    return false;
  }
}

void RequestPlan::refuse_useless_forward_driver(const Strings& words) const {
  const std::string why = compat::forward_obstacle(context.gpus);
  const auto names_it = [](const std::string& word) {
    return selection::is_addon_word(word) &&
           selection::names_forward_driver(selection::parse_request("latest " + word));
  };
  if (!why.empty() && std::ranges::any_of(words, names_it))
    throw Error("nothing was installed, since " + why,
                "choose a toolkit that this driver runs; for another machine, name its GPU with --gpu");
}

void RequestPlan::plan_files(const Strings& files) {
  if (!options.source.empty() || options.profile)
    throw bad_input("a file is installed as it is", "leave out --from and --profile");
  const Version current = registered(standing()).value_or(Install()).release;
  steps = {{recipe_of_files(files, current, context.environment)}};
  planner.settle(steps[0]);
}

void RequestPlan::plan_addons(const Request& request, const Version& release) {
  for (const Requirement& addon : addons_wanted(request, release)) {
    const std::optional<Step> there = planner.installed(addon);
    steps.push_back(there ? *there : planner.plan(addon));
  }
}

void RequestPlan::lend_libraries(const std::vector<selection::LibraryNeed>& needs, const Version& cuda) {
  const toolkit::Contents wheels = python::wheel_libraries(*options.python, cuda[0]).contents;
  for (const auto& [place, files] : wheels.members()) add_once(lent_folders, files[0].parent_path());
  for (const selection::LibraryNeed& need : needs) {
    if (need.supplier) add_once(lent_folders, need.file.parent_path());
  }
}

bool RequestPlan::lacks_libraries() {
  std::vector<selection::LibraryNeed> needs = selection::library_needs(*options.python, context.places);
  selection::find_suppliers(needs, {}, registry);
  return std::ranges::any_of(needs, [](const selection::LibraryNeed& need) { return !need.supplier; });
}

Step RequestPlan::runtime_step(Requirement runtime) {
  try {
    return planner.plan(runtime);
  } catch (const Error&) {
    if (runtime.version.size() < 2 || runtime.version[0] < 11) throw;
  }
  runtime.version = runtime.version.head(1);
  return planner.plan(runtime);
}

void RequestPlan::plan_runtime(Request request, const Version& cuda) {
  const Version release = toolkit ? toolkit->release : cuda;
  std::vector<selection::LibraryNeed> needs = selection::library_needs(*options.python, context.places);
  selection::find_suppliers(needs, release, registry);
  const Requirement runtime = runtime_wanted(request, release, needs);
  if (!toolkit || !runtime.sonames.empty()) steps = {runtime_step(runtime)};
  if (toolkit)
    std::erase_if(request.addons, [&](const auto& addon) { return can_pair(addon.first, addon.second); });
  plan_addons(request, steps.empty() ? release : Version(steps[0].recipe.cuda));
  lend_libraries(needs, cuda);
}

void RequestPlan::plan_request(Request request, bool any_will_do) {
  const Choice choice{request, selection::Origin::argument};
  if (request.type == Request::Type::automatic) automatic = request;
  Request whole = request;
  const Requirement followed = automatic ? toolkit_wanted(whole, options, context.places) : Requirement();
  if (followed.profile == Profile::runtime) {
    toolkit = registered(choice);
    if (toolkit) caller.report(activation::headline(*toolkit, context.places) + " is there already");
    return plan_runtime(request, followed.version);
  }
  if (request.type == Request::Type::name) {
    toolkit = selected(choice);
  } else if (any_will_do && !options.profile) {
    toolkit = registered(choice);
    if (toolkit && !toolkit->has("nvcc")) toolkit.reset();
  } else if (automatic && !options.profile) {
    // Where a framework lacks only cuDNN, or another package its libraries, that is all that they get.
    if (whole.addons.size() > request.addons.size() || lacks_libraries()) toolkit = registered(choice);
    if (toolkit && !toolkit->has("cublas")) toolkit.reset();
    if (toolkit) request = whole;
  }
  if (toolkit) {
    caller.report(activation::headline(*toolkit, context.places) + " is there already");
    std::erase_if(request.addons, [&](const auto& addon) { return can_pair(addon.first, addon.second); });
    return plan_addons(request, toolkit->release);
  }
  const Requirement cuda = toolkit_wanted(request, options, context.places);
  if (!cuda.version.empty()) refuse_impossible_pairs(request, cuda.version);
  const std::optional<Step> there = cuda.version.size() >= 2 ? planner.installed(cuda) : std::nullopt;
  steps = {there ? *there : planner.plan(cuda)};
  plan_addons(request, Version(steps[0].recipe.cuda));
}

void RequestPlan::plan_project() {
  const fs::path pin = selection::find_pin(selection::shell_folder(context.environment));
  if (pin.empty())
    throw bad_input("there is no .cuda-version here or above to say what to install",
                    "name a version, as in `cudaenv install 12.4`");
  const Request request = selection::read_pin(pin);
  const auto lock = selection::read_lock(selection::lock_beside(pin));
  if (!lock) return plan_request(request, options.source.empty());
  const std::string file = context.places.show(selection::lock_beside(pin));
  if (lock->request != request.text())
    throw Error(fmt::format("{} is for `{}`, but the pin asks for `{}`", file, lock->request, request.text()),
                "`cudaenv lock` brings it up to date");
  const auto recipes = lock->platforms.find(selection::host_platform());
  if (recipes == lock->platforms.end())
    throw Error(file + " has nothing for " + selection::host_platform(), "`cudaenv lock` adds this platform");
  const Recipe& locked = recipes->second[0];
  if (!locked.cuda.starts_with(request.version.release()))
    throw bad_input(fmt::format("{} holds {}, not {}", file, title_of(locked), request.text()),
                    "`cudaenv lock` mends it");
  if (!is_one_of(options.source, {"", locked.source}) ||
      (options.profile && options.profile != locked.profile))
    throw bad_input(
        fmt::format("{} has the {} profile from {}", file, to_string(locked.profile), locked.source),
        "leave out --from and --profile, or give them to `cudaenv lock`");
  for (const Recipe& recipe : recipes->second) steps.push_back(planner.plan(recipe));
}

}  // namespace cudaenv::install
