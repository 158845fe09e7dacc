#include "cli/install_check.hpp"

#include <sys/stat.h>

#include "activation/activation.hpp"
#include "activation/compiler_choice.hpp"
#include "activation/switching.hpp"
#include "base/writing.hpp"
#include "compat/limits.hpp"
#include "install/staging.hpp"
#include "install/tree.hpp"
#include "probe/verify.hpp"
#include "selection/pairing.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

/// The files are on trial, and not this shell's leftovers or this machine's GPU.
Environment neutral(Environment environment) {
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_PRELOAD", "CC", "CUDAHOSTCXX",
        "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAENV_TIMEOUT"})
    environment.unset(name);
  environment.set("CUDA_VISIBLE_DEVICES", "");
  return environment;
}

probe::VerifyOptions trial_of(const toolkit::Combination& combination, const Environment& environment,
                              const Places& places) {
  const activation::Activation activation =
      activation::prepare_activation(combination, environment, places, registry::Libs::toolkit, {});
  return {.environment = activation::apply_switch(environment, activation.exports),
          .expected = combination,
          .full = true,
          .temporary = places.temporary};
}

/// Why no nvcc of this release could compile on this machine; empty when it should.
std::string machine_obstacle(const toolkit::Install& toolkit, const probe::VerifyOptions& verify_options) {
  const std::optional<toolkit::HostCompiler> compiler =
      activation::compiler_of_nvcc(toolkit, verify_options.environment);
  if (!compiler || !is_program(compiler->cxx_driver()) || compiler->cxx_driver() == compiler->c_driver())
    return "there is no g++";
  if (compiler->too_new_for(toolkit)) return compiler->describe() + " is too new for it";
  const Version glibc = Version::first_dotted(run(verify_options.job({"getconf", "GNU_LIBC_VERSION"})).out);
  return compat::glibc_breaks(toolkit.release, glibc).empty()
             ? ""
             : fmt::format("glibc {} is too new for it", glibc);
}

[[noreturn]] void refuse(const probe::ComponentReport& row, const std::string& next_step) {
  throw Error(fmt::format("nothing was installed, since the {} check came out {}{}{}",
                          toolkit::title_of(row.component), to_string(row.status),
                          row.detail.empty() ? "" : ": ", row.detail),
              next_step);
}

void judge(const probe::Report& report, const probe::VerifyOptions& verify_options, const Strings& judged,
           bool toolkit_is_new, const install::InstallContext& install_context) {
  const toolkit::Install& toolkit = verify_options.expected->toolkit;
  for (const probe::ComponentReport& row : report.components) {
    if (includes(judged, row.component) && row.status != probe::Status::ok)
      refuse(row, "try another version, or another source with --from");
    if (row.component != "compile" || !probe::Criteria().fails(row)) continue;
    const std::string obstacle = machine_obstacle(toolkit, verify_options);
    if (obstacle.empty() && toolkit_is_new) refuse(row, "try another source with --from");
    install_context.say(obstacle.empty() ? "the libraries load, but a trial compile failed: " + row.detail
                                         : fmt::format("nvcc cannot compile here yet, since {}; `cudaenv "
                                                       "install {} gcc` gets a compiler that fits",
                                                       obstacle, toolkit.release));
  }
}

std::optional<toolkit::Install> registered_partner(Context& context, const toolkit::Install& addon) {
  for (const toolkit::Install& toolkit : context.registry.all_current()) {
    if (toolkit.is_toolkit() && !toolkit.missing && toolkit.has("cublas") &&
        selection::pairing_obstacle(addon, addon.components.begin()->first, toolkit).empty())
      return toolkit;
  }
  return std::nullopt;
}

}  // namespace

void check_staged(Context& context, const install::InstallContext& install_context,
                  const std::vector<toolkit::Install>& staged, std::optional<toolkit::Install> toolkit) {
  const bool toolkit_is_new = staged[0].is_toolkit();
  if (toolkit_is_new) toolkit = staged[0];
  if (!toolkit) toolkit = registered_partner(context, staged[0]);
  if (!toolkit) return install_context.say("it was not loaded, since no registered toolkit suits it");

  toolkit::Combination combination{.toolkit = *toolkit, .omitted = {"cudnn", "nccl"}};
  Strings judged;
  for (const toolkit::Install& install : staged) {
    for (const auto& [component, version] : install.components) {
      judged.push_back(component);
      combination.omitted.erase(component);
      if (install.is_toolkit()) continue;
      if (const std::string obstacle = selection::pairing_obstacle(install, component, *toolkit);
          !obstacle.empty())
        throw Error("nothing was installed, since " + replace_all(obstacle, " ()", ""), "try another source");
      combination.addons[component] = install;
    }
  }
  std::erase_if(combination.omitted, [&](const std::string& component) { return !toolkit->has(component); });
  const probe::VerifyOptions verify_options =
      trial_of(combination, neutral(install_context.environment), install_context.places);
  const probe::Report report = probe::verify(verify_options);
  const fs::path home = verify_options.environment.get("CUDA_HOME");
  if (is_file(home / toolkit::view_mark)) remove_tree(home);  // It links into staging.
  judge(report, verify_options, judged, toolkit_is_new, install_context);
}

void check_staged_as(const Account& account, const install::InstallContext& install_context,
                     const fs::path& tree, const selection::Recipe& recipe) {
  // That account may not reach root's folders, where staging, the views and even the probe may be.
  const TemporaryFolder shared(install_context.places.temporary);
  const fs::path& folder = shared.path();
  const ReadableByAll readable;
  ::chmod(folder.c_str(), 0755);
  install::clone_tree(tree, folder / "toolkit");
  install::copy_contents(open_regular(helper_program("cudaenv-probe")), folder / "probe");

  const toolkit::Install toolkit = install::read_tree(folder / "toolkit", recipe);
  const Environment plain{{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                          {"TMPDIR", install_context.places.temporary.string()}};
  probe::VerifyOptions verify_options = trial_of(
      {.toolkit = toolkit}, neutral(plain), {.root = folder, .temporary = install_context.places.temporary});
  verify_options.run_as = account;
  verify_options.probe_program = folder / "probe";
  Strings judged;
  for (const auto& [component, version] : toolkit.components) judged.push_back(component);
  judge(probe::verify(verify_options), verify_options, judged, true, install_context);
}

void check_host_compiler(const install::InstallContext& install_context, const toolkit::Install& toolkit,
                         const fs::path& compiler) {
  // Every nvcc takes the first gcc and g++ on PATH.
  const TemporaryFolder links(install_context.places.temporary);
  make_link(compiler, links.path() / "g++");
  make_link(toolkit::HostCompiler{.path = compiler}.c_driver(), links.path() / "gcc");
  Environment environment = neutral(install_context.environment);
  environment.set("PATH",
                  fmt::format("{}:{}", links.path(), environment.find("PATH").value_or("/usr/bin:/bin")));
  const probe::Report report =
      probe::verify(trial_of({.toolkit = toolkit}, environment, install_context.places));
  if (const probe::ComponentReport* row = report.find("compile"); row->status != probe::Status::ok)
    refuse(*row, "`cudaenv verify --full` checks the toolkit itself");
}

}  // namespace cudaenv::cli
