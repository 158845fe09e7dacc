#include "cli/installing.hpp"

#include <unistd.h>

#include "activation/switching.hpp"
#include "base/encoding.hpp"
#include "compat/limits.hpp"
#include "compat/runfiles.hpp"
#include "install/downloads.hpp"
#include "install/sizes.hpp"
#include "python/wheel_libraries.hpp"
#include "registry/settings.hpp"
#include "selection/matching.hpp"

namespace cudaenv::cli {
namespace {

std::string mirror_in(const Context& context, const Arguments& arguments) {
  std::string mirror =
      arguments.has("mirror") ? arguments.get("mirror") : context.environment.get("CUDAENV_MIRROR");
  if (mirror.empty()) return mirror;
  if (starts_with_any(mirror, {"http://", "https://"}))
    return mirror.substr(0, mirror.find_last_not_of('/') + 1);
  if (mirror.starts_with("file://")) mirror = unescape_bytes(mirror.substr(7)).value_or(mirror.substr(7));
  if (!is_folder(mirror)) {
    throw bad_input(fmt::format("the mirror {} is neither an http(s) URL nor a folder",
                                install::without_password(mirror)),
                    "give the place that holds cuda/redist");
  }
  return absolute_path(mirror).string();
}

/// The cuDNN major that the frameworks need and that Python does not bring along.
Version cudnn_lacking(const python::Python& python, const std::vector<python::Framework>& frameworks,
                      const Version& cuda) {
  if (!python::wheel_libraries(python, cuda[0]).contents.soname("libcudnn").empty() ||
      !expand(python.prefix, "lib/libcudnn.so*").empty())
    return {};
  for (const python::Framework& framework : frameworks) {
    if (!framework.cuda.empty() && !framework.cudnn.empty()) return framework.cudnn.head(1);
  }
  return {};
}

void describe(const Context& context, const install::Step& step,
              const install::InstallContext& install_context) {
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
  const std::string what =
      fmt::format("{}{}", install::title_of(recipe),
                  recipe.is_toolkit() ? fmt::format(" ({})", to_string(recipe.profile)) : "");
  context.console.warn(
      is_file ? fmt::format("{}: {}", join(names, ", "), install::size_text(bytes))
              : fmt::format("{} from {}: {}{}{}{}{} to download", what, recipe.source, names.size(),
                            step.base ? " more" : "", names.size() == 1 ? " package, " : " packages, ",
                            recipe.source == "pip" ? "roughly " : "", install::size_text(bytes)));
  if (!is_file) context.console.warn("  packages: " + join(names, ", "));
  context.console.warn(fmt::format("  licence: {}{}", join(licences, "; "),
                                   recipe.is_toolkit() ? " (https://docs.nvidia.com/cuda/eula/)" : ""));
  if (const std::string misfit = install::misfit_of(recipe.component, recipe.version, install_context.gpus);
      !misfit.empty())
    context.console.warn("  " + misfit);
  if (!recipe.is_toolkit()) return;
  if (!is_file && !install::preview_of(recipe).has("nvcc")) {
    context.console.warn(fmt::format("  {} has no compiler for CUDA {}, only its libraries; for nvcc, {}",
                                     recipe.source, recipe.cuda,
                                     compat::Runfile::of(recipe.version).advice()));
  }
  if (install_context.driver.fit(recipe.cuda) == compat::DriverFit::too_old) {
    context.console.warn(fmt::format("  this machine's driver is too old to run it; that takes {} or later",
                                     compat::oldest_driver_for(recipe.cuda)));
  }
}

bool is_answered_yes() {
  write_descriptor(STDERR_FILENO, "Accept the licence and install? [y/N] ");
  std::string answer;
  for (char c = 0; answer.size() < 100 && ::read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) answer += c;
  return is_one_of(lower(trim(answer)), {"y", "yes"});
}

}  // namespace

install::InstallContext install_context_for(const Context& context, const Arguments& arguments) {
  const compat::Gpus named = context.named_gpus(arguments);
  const Environment environment = activation::undo_switch(context.environment);
  const machine::DriverFacts driver = machine::ask_driver(environment, machine::DriverQuestion::devices);
  return {
      .environment = environment,
      .places = context.places,
      .state = arguments.has("remote") ? context.places.root : context.store_to_change(arguments).folder(),
      .mirror = mirror_in(context, arguments),
      .driver = driver,
      .gpus = named.empty() ? machine::gpus_of_machine(driver) : named,
      .on_terminal = ::isatty(STDERR_FILENO) != 0,
      .say = [&context](const std::string& line) { context.console.warn(line); }};
}

install::Planner planner_for(const install::InstallContext& install_context, const Arguments& arguments) {
  const bool insists = arguments.has("from");
  return {install_context,
          insists ? Strings{arguments.get("from")} : registry::Settings::load(install_context.places).sources,
          insists};
}

install::Requirement toolkit_wanted(selection::Request& request, const Context& context,
                                    const Arguments& arguments) {
  install::Requirement required{
      .component = "cuda",
      .version = request.version,
      .profile = selection::profile_named(arguments.get("profile")).value_or(selection::Profile::usual)};
  if (request.type == selection::Request::Type::name || request.type == selection::Request::Type::system) {
    throw bad_input(fmt::format("`{}` is not something that a source offers", request.words()[0]),
                    "name a version such as `12.4`; `cudaenv list --remote` shows them");
  }
  if (request.type != selection::Request::Type::automatic) return required;
  const std::optional<python::Python> python = context.python(arguments);
  const std::vector<python::Framework> frameworks =
      python ? python::frameworks_of(*python) : std::vector<python::Framework>();
  required.version = selection::cuda_wanted_by(frameworks);
  if (required.version.empty()) {
    throw Error("`auto` follows Python, which has no framework built for CUDA",
                "activate your environment or install a CUDA build in it, or name a version");
  }
  if (const Version cudnn = cudnn_lacking(*python, frameworks, required.version); !cudnn.empty())
    request.addons.emplace("cudnn", cudnn.string());
  return required;
}

std::vector<install::Requirement> addons_wanted(const selection::Request& request, const Version& release) {
  std::vector<install::Requirement> wants;
  for (const auto& [component, wanted] : request.addons) {
    const std::optional<Version> version = Version::parse(wanted);
    if (wanted == "none") continue;
    if (!wanted.empty() && !version) {
      throw bad_input(
          fmt::format("`{}` is a name, which no source knows", wanted),
          fmt::format("give a version, as in `{}{}", component, component == "cudnn" ? "=9`" : "=2.26`"));
    }
    wants.push_back({.component = component, .version = version.value_or(Version()), .cuda = release});
  }
  return wants;
}

void get_consent(const Context& context, const Arguments& arguments,
                 const install::InstallContext& install_context, const std::vector<install::Step>& steps) {
  for (const install::Step& step : steps) {
    if (!step.is_done()) describe(context, step, install_context);
  }
  if (arguments.has("yes")) return;
  if (::isatty(STDIN_FILENO) == 0)
    throw bad_input("there is no terminal on which to ask, so nothing was installed",
                    "--yes accepts the licence");
  if (!is_answered_yes()) throw Error("nothing was installed");
}

}  // namespace cudaenv::cli
