#include "install/installer.hpp"

#include "compat/runfiles.hpp"
#include "install/host_compiler.hpp"
#include "install/local_file.hpp"
#include "install/removal.hpp"
#include "install/request_plan.hpp"
#include "install/runfile.hpp"
#include "install/staged_check.hpp"
#include "install/staging.hpp"
#include "python/torch_limits.hpp"
#include "selection/forward_choice.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::install {
namespace {

using selection::Choice, selection::Request;
using toolkit::Install;

/// Carries out a plan.
struct Installer : RequestPlan {
  using RequestPlan::RequestPlan;

  void fetch_and_publish() {
    caller.get_consent(steps);
    const FileLock lock = ManagedInstalls(context.state).lock(context.say);
    finish_uninstalls(context.state);
    for (Step& step : steps) planner.settle(step);  // Another cudaenv may have done it meanwhile.
    const Recipe& first = steps[0].recipe;
    if (first.is_toolkit() && steps[0].is_done()) toolkit = read_tree(steps[0].root, first);
    InstallContext lent = context;
    for (const fs::path& folder : lent_folders) {
      const std::string path = lent.environment.get("LD_LIBRARY_PATH");
      lent.environment.set("LD_LIBRARY_PATH", fmt::format("{}{}{}", folder, path.empty() ? "" : ":", path));
    }
    carry_out(steps, context, [&](const std::vector<Install>& staged) {
      const bool is_runfile = first.source == "file" && first.is_toolkit() && staged[0].is_toolkit();
      const std::optional<Account> account = is_runfile ? runfile_account(context.environment) : std::nullopt;
      account ? check_staged_as(*account, context, staged[0].root, first)
              : check_staged(lent, staged, toolkit);
    });
  }

  bool serves_packages() const {
    return automatic && options.python && !selection::library_needs(*options.python, context.places).empty();
  }

  std::vector<Install> install_steps(bool is_pinned) {
    if (steps.empty()) return {};
    std::vector<bool> was_there;
    for (const Step& step : steps) {
      was_there.push_back(step.is_done());
      if (const std::string lost = step.is_done() ? a_lost_file(step.root) : ""; !lost.empty())
        throw Error(fmt::format("{} is installed, but has lost {}", title_of(step.recipe), step.root / lost),
                    "`cudaenv uninstall` it, then install it again");
    }
    if (includes(was_there, false)) fetch_and_publish();
    std::vector<Install> installs;
    installs.reserve(steps.size());
    for (const Step& step : steps) installs.push_back(read_tree(step.root, step.recipe));
    const std::vector<registry::Merged> recorded = caller.record(installs);
    std::string addons;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Install& one = installs[i] = recorded[i].install;
      const Recipe& recipe = steps[i].recipe;
      announce(one, recipe, was_there[i]);
      if (one.is_toolkit()) {
        toolkit = one;
      } else {
        addons += fmt::format(" {}={}", recipe.component, one.version_of(recipe.component).release());
      }
    }
    if (toolkit && !is_pinned && !serves_packages() && caller.tells_next_step)
      context.say("`cudaenv use " + toolkit->name + addons + "` switches to it");
    return installs;
  }

  void announce(const Install& install, const Recipe& recipe, bool was_there) const {
    caller.report(fmt::format("{} is {}installed as {} ({})", title_of(recipe), was_there ? "already " : "",
                              install.name, context.places.show(install.root)));
    if (install.is_toolkit() && !install.has("nvcc") && recipe.profile != Profile::runtime)
      context.say("it has no compiler; for nvcc, " + compat::Runfile::of(recipe.version).advice());
    const std::string misfit = was_there ? misfit_of(recipe.component, recipe.version, context.gpus) : "";
    if (!misfit.empty()) context.say(misfit);
  }

  void install_compiler() {
    if (!toolkit) toolkit = selected(standing());
    const Version& cuda = toolkit->release;
    if (!toolkit->has("nvcc"))
      throw Error(toolkit->name + " has no nvcc to use a host compiler", compat::how_to_get_nvcc(cuda));
    if (!is_one_of(options.source, {"", "conda"}) && steps.empty())
      throw bad_input("only conda offers gcc", "leave out --from");
    const ManagedInstalls managed(context.state);
    const fs::path link = managed.compiler_link(cuda);
    const std::optional<ManagedInstall> there = managed_install_at(link);
    const int limit = python::TorchLimits::of(options.python, cuda).max_gcc;
    if (there && limit != 0 && there->recipe.version[0] > limit)
      throw Error(fmt::format("{} is installed for CUDA {}, but this torch takes up to {}",
                              title_of(there->recipe), cuda, limit),
                  fmt::format("`cudaenv uninstall gcc-{}`, then install it again", cuda));
    const Recipe recipe = there ? there->recipe : resolve_host_compiler(*toolkit, limit, context);
    if (!there) {
      caller.get_consent({{recipe}});
      const FileLock lock = managed.lock(context.say);
      install_host_compiler(recipe, context,
                            [&](const fs::path& gcc) { check_host_compiler(context, *toolkit, gcc); });
    }
    caller.report(fmt::format("{0} is {1}installed as gcc-{2} ({3}); the next switch to CUDA {2} uses it",
                              title_of(recipe), there ? "already " : "", recipe.cuda,
                              context.places.show(link)));
  }
};

/// One install holds one CUDA major and one major of each add-on, and Python's packages may need more.
/// Each round plans for the first need that is left.
void serve_other_packages(const Installer& first, std::vector<Install>& installs) {
  const auto& [options, context, caller] = std::tie(first.options, first.context, first.caller);
  for (const selection::LibraryNeed& need : selection::library_needs(*options.python, context.places)) {
    const std::string addon(toolkit::addon_owning(need.soname));
    Installer round{options, context, caller};
    std::vector alone{need};
    selection::find_suppliers(alone, {}, round.registry);
    const auto asked = first.automatic->addons.find(addon);
    if (alone[0].supplier || (asked != first.automatic->addons.end() && asked->second == "none")) continue;
    Request request{.type = Request::Type::version, .version = need.cuda.head(need.cuda[0] < 11 ? 2 : 1)};
    round.toolkit = round.registered({request, selection::Origin::argument});
    if (runtime_wanted(request, need.cuda, alone).sonames.empty() && request.addons.empty()) {
      context.say(fmt::format("{} also loads {}; {}", need.package, need.soname,
                              download_advice(addon, "no source has that on its own")));
      continue;
    }
    std::ranges::copy_if(first.automatic->addons, std::inserter(request.addons, request.addons.end()),
                         [](const auto& named) { return named.second == "none"; });
    round.plan_runtime(request, need.cuda);
    append(installs, round.install_steps(true));
  }
}

}  // namespace

std::vector<Install> install_named(const Strings& words, const InstallOptions& options,
                                   const InstallContext& context, const Caller& caller) {
  Installer installer{options, context, caller};
  Strings rest = words;
  const bool wants_compiler = std::erase(rest, "gcc") != 0;
  installer.refuse_useless_forward_driver(rest);
  if (words.empty()) {
    installer.plan_project();
  } else if (std::ranges::any_of(rest, names_a_file)) {
    installer.plan_files(rest);
  } else if (std::ranges::all_of(rest, selection::is_addon_word)) {
    const Request addons = selection::parse_request("latest " + join(rest, " "));
    Choice choice = installer.standing();
    // The driver for a newer toolkit serves the older ones too, so it needs no selection.
    if (choice.request.type == Request::Type::system && rest.size() == 1 &&
        selection::names_forward_driver(addons))
      choice = {addons, selection::Origin::argument};
    installer.toolkit = installer.selected(choice);
    installer.plan_addons(addons, installer.toolkit->release);
  } else {
    installer.plan_request(selection::parse_request(join(rest, " ")), wants_compiler && rest.size() == 1);
  }
  std::vector<Install> installs = installer.install_steps(words.empty());
  if (installer.serves_packages()) {
    serve_other_packages(installer, installs);
    if (caller.tells_next_step)
      context.say("`cudaenv exec auto -- COMMAND` or `cudaenv use auto` gives Python its libraries");
  }
  if (wants_compiler) installer.install_compiler();
  return installs;
}

}  // namespace cudaenv::install
