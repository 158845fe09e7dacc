#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/install_check.hpp"
#include "cli/installing.hpp"
#include "cli/registering.hpp"
#include "cli/uninstalling.hpp"
#include "compat/runfiles.hpp"
#include "install/host_compiler.hpp"
#include "install/local_file.hpp"
#include "install/runfile.hpp"
#include "install/staging.hpp"
#include "python/torch_limits.hpp"
#include "selection/lock_file.hpp"
#include "selection/pairing.hpp"
#include "selection/pin.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

/// One run of the command: it plans steps in one of several ways, and then carries them out.
class Installation {
 public:
  Installation(Context& context, const Arguments& arguments)
      : context_(context),
        arguments_(arguments),
        install_context_(install_context_for(context, arguments)),
        planner_(planner_for(install_context_, arguments)) {}

  void run() {
    Strings words = arguments_.operands;
    const bool wants_compiler = std::erase(words, "gcc") != 0;
    if (arguments_.operands.empty()) {
      plan_project();
    } else if (std::ranges::any_of(words, install::names_a_file)) {
      plan_files(words);
    } else if (std::ranges::all_of(words, selection::is_addon_word)) {
      toolkit_ = current_toolkit();
      plan_addons(selection::parse_request("latest " + join(words, " ")), toolkit_->release);
    } else {
      plan_request(selection::parse_request(join(words, " ")), wants_compiler && words.size() == 1);
    }
    install_steps();
    if (wants_compiler) install_compiler();
    if (arguments_.has("json")) context_.console.print_json(json_of(installed_));
  }

 private:
  void report(const std::string& line) const {
    arguments_.has("json") ? context_.console.warn(line) : context_.console.print(line);
  }

  selection::Selection selected(selection::Choice choice) {
    choice.request.addons.clear();
    auto selection = selection::Selector(install_context_.environment, context_.places, context_.registry,
                                         context_.python(arguments_))
                         .select(choice, selection::Scanning::once_if_needed);
    if (!selection) throw bad_input("no toolkit is selected", "name one, as in `cudaenv install 12.4 cudnn`");
    return *selection;
  }

  std::optional<toolkit::Install> registered(const selection::Choice& choice) {
    try {
      return selected(choice).toolkit();
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  toolkit::Install current_toolkit() {
    return selected(selection::standing_choice(install_context_.environment, context_.places)).toolkit();
  }

  void plan_files(const Strings& files) {
    if (arguments_.has("from") || arguments_.has("profile"))
      throw bad_input("a file is installed as it is", "leave out --from and --profile");
    const std::optional<toolkit::Install> current =
        registered(selection::standing_choice(install_context_.environment, context_.places));
    steps_ = {{install::recipe_of_files(files, current ? current->release : Version(),
                                        install_context_.environment)}};
    planner_.settle(steps_[0]);
  }

  void plan_addons(const selection::Request& request, const Version& release) {
    for (const install::Requirement& required : addons_wanted(request, release)) {
      const std::optional<install::Step> there = planner_.installed(required);
      steps_.push_back(there ? *there : planner_.plan(required));
    }
  }

  /// With `any_will_do`, a registered toolkit that has a compiler answers the request, whoever made it.
  void plan_request(selection::Request request, bool any_will_do) {
    const selection::Choice choice{request, selection::Origin::argument};
    if (request.type == selection::Request::Type::name) toolkit_ = selected(choice).toolkit();
    if (any_will_do && !toolkit_ && !arguments_.has("profile")) {
      toolkit_ = registered(choice);
      if (toolkit_ && !toolkit_->has("nvcc")) toolkit_.reset();
    }
    if (toolkit_) {
      report(headline(*toolkit_, context_.places) + " is there already");
      std::erase_if(request.addons, [&](const auto& addon) { return can_pair(addon.first, addon.second); });
      return plan_addons(request, toolkit_->release);
    }
    const install::Requirement required = toolkit_wanted(request, context_, arguments_);
    const std::optional<install::Step> there =
        required.version.size() >= 2 ? planner_.installed(required) : std::nullopt;
    steps_ = {there ? *there : planner_.plan(required)};
    plan_addons(request, Version(steps_[0].recipe.cuda));
  }

  bool can_pair(const std::string& component, const std::string& wanted) {
    try {
      selection::pair_addons(*toolkit_, {.addons = {{component, wanted}}}, context_.registry);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  void plan_project() {
    const fs::path pin = selection::find_pin(selection::shell_folder(context_.environment));
    if (pin.empty()) {
      throw bad_input(fmt::format("there is no {} here or above to say what to install", selection::pin_name),
                      "name a version, as in `cudaenv install 12.4`");
    }
    is_project_ = true;
    const selection::Request request = selection::read_pin(pin);
    const std::string file = context_.places.show(selection::lock_beside(pin));
    const std::optional<selection::Lock> lock = selection::read_lock(selection::lock_beside(pin));
    if (!lock) return plan_request(request, !arguments_.has("from"));
    if (lock->request != request.text())
      throw Error(
          fmt::format("{} is for `{}`, but the pin asks for `{}`", file, lock->request, request.text()),
          "`cudaenv lock` brings it up to date");
    const auto recipes = lock->platforms.find(selection::host_platform());
    if (recipes == lock->platforms.end())
      throw Error(fmt::format("{} has nothing for {}", file, selection::host_platform()),
                  "`cudaenv lock` adds this platform");
    const selection::Recipe& toolkit = recipes->second[0];
    if (!toolkit.cuda.starts_with(request.version.release()))
      throw bad_input(fmt::format("{} holds {}, not {}", file, install::title_of(toolkit), request.text()),
                      "`cudaenv lock` mends it");
    if ((arguments_.has("from") && arguments_.get("from") != toolkit.source) ||
        (arguments_.has("profile") && arguments_.get("profile") != to_string(toolkit.profile))) {
      throw bad_input(
          fmt::format("{} has the {} profile from {}", file, to_string(toolkit.profile), toolkit.source),
          "leave out --from and --profile, or give them to `cudaenv lock`");
    }
    for (const selection::Recipe& recipe : recipes->second) steps_.push_back(planner_.plan(recipe));
  }

  void install_steps() {
    std::vector<bool> was_there;
    for (const install::Step& step : steps_) {
      was_there.push_back(step.is_done());
      if (const std::string lost = step.is_done() ? install::a_lost_file(step.root) : ""; !lost.empty()) {
        throw Error(
            fmt::format("{} is installed, but has lost {}", install::title_of(step.recipe), step.root / lost),
            "`cudaenv uninstall` it, then install it again");
      }
    }
    if (includes(was_there, false)) {
      get_consent(context_, arguments_, install_context_, steps_);
      const FileLock lock = install::ManagedInstalls(install_context_.state).lock(install_context_.say);
      finish_uninstalls(registry::Store(install_context_.state));
      for (install::Step& step : steps_)
        planner_.settle(step);  // Another cudaenv may have done it meanwhile.
      if (steps_[0].recipe.is_toolkit() && steps_[0].is_done())
        toolkit_ = install::read_tree(steps_[0].root, steps_[0].recipe);
      install::carry_out(steps_, install_context_, [&](const std::vector<toolkit::Install>& staged) {
        const selection::Recipe& first = steps_[0].recipe;
        const bool is_runfile = first.source == "file" && first.is_toolkit() && staged[0].is_toolkit();
        const std::optional<Account> account =
            is_runfile ? install::runfile_account(install_context_.environment) : std::nullopt;
        account ? check_staged_as(*account, install_context_, staged[0].root, first)
                : check_staged(context_, install_context_, staged, toolkit_);
      });
    }
    register_steps(was_there);
  }

  void register_steps(const std::vector<bool>& was_there) {
    if (steps_.empty()) return;
    std::vector<toolkit::Install> found;
    found.reserve(steps_.size());
    for (const install::Step& step : steps_) found.push_back(install::read_tree(step.root, step.recipe));
    Strings addon_words;
    for (const registry::Merged& merged : register_installs(context_, arguments_, found)) {
      const selection::Recipe& recipe = steps_[installed_.size()].recipe;
      const toolkit::Install& install = merged.install;
      report(fmt::format("{}{}{} ({})", install::title_of(recipe),
                         was_there[installed_.size()] ? " is already installed as " : " is installed as ",
                         install.name, context_.places.show(install.root)));
      if (install.is_toolkit() && !install.has("nvcc"))
        context_.console.warn(
            fmt::format("it has no compiler; for nvcc, {}", compat::Runfile::of(recipe.version).advice()));
      if (was_there[installed_.size()]) {
        if (const std::string misfit =
                install::misfit_of(recipe.component, recipe.version, install_context_.gpus);
            !misfit.empty())
          context_.console.warn(misfit);
      }
      installed_.push_back(install);
      if (install.is_toolkit()) toolkit_ = install;
      if (!install.is_toolkit())
        addon_words.push_back(
            fmt::format(" {}={}", recipe.component, install.version_of(recipe.component).release()));
    }
    if (toolkit_ && !is_project_)
      context_.console.warn(
          fmt::format("`cudaenv use {}{}` switches to it", toolkit_->name, join(addon_words, "")));
  }

  void install_compiler() {
    if (!toolkit_) toolkit_ = current_toolkit();
    if (!toolkit_->has("nvcc"))
      throw Error(toolkit_->name + " has no nvcc to use a host compiler",
                  compat::how_to_get_nvcc(toolkit_->release));
    if (arguments_.has("from") && arguments_.get("from") != "conda" && steps_.empty())
      throw bad_input("only conda offers gcc", "leave out --from");
    const install::ManagedInstalls managed(install_context_.state);
    const fs::path link = managed.compiler_link(toolkit_->release);
    const std::optional<install::ManagedInstall> there = install::managed_install_at(link);
    const int torch_limit = python::TorchLimits::of(context_.python(arguments_), toolkit_->release).max_gcc;
    if (there && torch_limit != 0 && there->recipe.version[0] > torch_limit) {
      throw Error(fmt::format("{} is installed for CUDA {}, but this torch takes up to {}",
                              install::title_of(there->recipe), toolkit_->release, torch_limit),
                  fmt::format("`cudaenv uninstall gcc-{}`, then install it again", toolkit_->release));
    }
    const selection::Recipe recipe =
        there ? there->recipe : install::resolve_host_compiler(*toolkit_, torch_limit, install_context_);
    if (!there) {
      get_consent(context_, arguments_, install_context_, {{recipe}});
      const FileLock lock = managed.lock(install_context_.say);
      install::install_host_compiler(recipe, install_context_, [&](const fs::path& compiler) {
        check_host_compiler(install_context_, *toolkit_, compiler);
      });
    }
    report(fmt::format("{}{} as gcc-{} ({}); the next switch to CUDA {} uses it", install::title_of(recipe),
                       there ? " is already installed" : " is installed", recipe.cuda,
                       context_.places.show(link), recipe.cuda));
  }

  Context& context_;
  const Arguments& arguments_;
  install::InstallContext install_context_;
  install::Planner planner_;
  std::vector<install::Step> steps_;         ///< A toolkit's comes first.
  std::optional<toolkit::Install> toolkit_;  ///< The one that add-ons and a compiler are for.
  std::vector<toolkit::Install> installed_;
  bool is_project_ = false;
};

int run_install(Context& context, const Arguments& arguments) {
  Installation(context, arguments).run();
  return exit_done;
}

}  // namespace

Command install_command() {
  return {.name = "install",
          .operands = "[REQUEST|FILE] [gcc]",
          .summary = "Install a toolkit, cuDNN, NCCL or host compiler, without root",
          .options = {from_option(),
                      profile_option(),
                      mirror_option(),
                      gpu_option(),
                      {"yes", "", "accept the licence without being asked"},
                      python_option(),
                      site_option(),
                      json_option()},
          .completes = Completes::files,
          .most_operands = any_number,
          .run = run_install};
}

}  // namespace cudaenv::cli
