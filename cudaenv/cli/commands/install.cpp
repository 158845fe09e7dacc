#include <unistd.h>

#include "cli/commands.hpp"
#include "compat/limits.hpp"
#include "compat/runfiles.hpp"
#include "install/installer.hpp"
#include "install/sizes.hpp"

namespace cudaenv::cli {

struct InstallCommand : Command {
  bool yes = false;

  void add_options(CLI::App& app) {
    app.add_option("FILE|REQUEST", request, "or add-ons alone, or `gcc`; by default, what the project pins");
    add_shared(app,
               {from_option, mirror_option, profile_option, gpu_option, python_option, site_flag, json_flag});
    app.add_flag("--yes", yes, "accept the licence without being asked");
  }

  static void describe(const install::Step& step, const InstallContext& context) {
    const selection::Recipe& recipe = step.recipe;
    long long bytes = 0;
    Strings names;
    Strings licences;
    for (const selection::Package& package : recipe.packages) {
      if (!step.needs(package)) continue;
      bytes += package.size;
      names.push_back(package.name);
      if (!package.licence.empty()) add_once(licences, package.licence);
    }
    const bool is_file = recipe.source == "file";
    if (is_file) {
      warn("{}: {}", join(names, ", "), install::size_text(bytes));
    } else {
      warn("{}{} from {}: {}{} package{}, {}{} to download", install::title_of(recipe),
           recipe.is_toolkit() ? fmt::format(" ({})", to_string(recipe.profile)) : "", recipe.source,
           names.size(), step.base ? " more" : "", names.size() == 1 ? "" : "s",
           recipe.source == "pip" ? "roughly " : "", install::size_text(bytes));
      warn("  packages: " + join(names, ", "));
    }
    warn("  licence: {}{}", join(licences, "; "),
         recipe.is_toolkit() ? " (https://docs.nvidia.com/cuda/eula/)" : "");
    const std::string misfit = install::misfit_of(recipe.component, recipe.version, context.gpus);
    if (!misfit.empty()) warn("  " + misfit);
    if (!recipe.is_toolkit()) return;
    if (!is_file && !install::preview_of(recipe).has("nvcc"))
      warn("  {} has no compiler for CUDA {}, only its libraries; for nvcc, {}", recipe.source, recipe.cuda,
           compat::Runfile::of(recipe.version).advice());
    if (context.driver.fit(recipe.cuda) == compat::DriverFit::too_old)
      warn("  this machine's driver is too old to run it; that takes {} or later",
           compat::oldest_driver_for(recipe.cuda));
  }

  static void ask() {
    if (::isatty(STDIN_FILENO) == 0)
      throw bad_input("there is no terminal on which to ask, so nothing was installed",
                      "--yes accepts the licence");
    write_descriptor(STDERR_FILENO, "Accept the licence and install? [y/N] ");
    std::string answer;
    for (char c = 0; answer.size() < 100 && ::read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) answer += c;
    if (!is_one_of(lower(trim(answer)), {"y", "yes"})) throw Error("nothing was installed");
  }

  void run() {
    const InstallContext context = install_context(store_to_change().folder());
    const auto get_consent = [&](const std::vector<install::Step>& steps) {
      for (const install::Step& step : steps) {
        if (!step.is_done()) describe(step, context);
      }
      if (!yes) ask();
    };
    const install::Caller caller{get_consent,
                                 [&](const std::vector<Install>& found) { return record(found); },
                                 [&](const std::string& line) { json ? warn(line) : print(line); }};
    const std::vector<Install> installed =
        install_named(request, {source, profile, python()}, context, caller);
    if (json) print_json(json_of(installed));
  }
};

const CommandInfo install_command = command<InstallCommand>(
    "install", "Install a toolkit, an add-on or a host compiler, without root", "cudaenv install 12.4",
    "cudaenv install 11.8 gcc --from conda --yes", "cudaenv install ./cuda_10.2.89_440.33.01_linux.run");

}  // namespace cudaenv::cli
