#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/uninstalling.hpp"
#include "install/managed.hpp"
#include "install/sizes.hpp"
#include "registry/names.hpp"

namespace cudaenv::cli {
namespace {

/// `gcc-12.4` is the compiler for CUDA 12.4; `gcc` will do when there is only one.
void uninstall_compiler(Context& context, const install::ManagedInstalls& managed, const std::string& name) {
  Strings names;
  for (const std::string& prefix : list_names(managed.compiler_prefixes()))
    names.push_back(fmt::format("gcc-{}", after(prefix, "-")));
  const std::string chosen = name == "gcc" && names.size() == 1 ? names[0] : name;
  if (!includes(names, chosen)) {
    throw Error(fmt::format("cudaenv installed no one compiler called `{}`", name),
                names.empty() ? "" : "there is " + join(names, ", "));
  }
  const fs::path link = managed.compiler_link(Version::leading(after(chosen, "-")));
  const fs::path prefix = managed.compiler_prefixes() / name_of(link);
  const long long bytes = install::space_held_by(prefix);
  if (is_link(link) && same_file(link, prefix)) remove_tree(link);
  remove_tree(prefix);
  context.console.print(fmt::format("Uninstalled {} and freed {}", chosen, install::size_text(bytes)));
}

/// A version will do where it fits just one managed toolkit.
toolkit::Install install_called(Context& context, const registry::Store& store, const std::string& name) {
  std::vector<toolkit::Install> found = store.installs();
  const std::optional<Version> version = registry::version_spelled(name);
  std::erase_if(found, [&](const toolkit::Install& install) {
    return version ? install.kind != toolkit::Kind::managed || !install::answers(install, *version)
                   : install.name != name;
  });
  if (found.size() == 1) return found[0];
  Strings names;
  std::ranges::transform(found, std::back_inserter(names), &toolkit::Install::name);
  if (!found.empty())
    throw bad_input(fmt::format("{} could be {}", name, join(names, " or ")), "give the name");
  if (std::ranges::count(context.registry.site().installs(), name, &toolkit::Install::name) != 0)
    throw Error(name + " is the site's",
                fmt::format("an administrator can run `cudaenv uninstall --site {}`", name));
  throw Error(fmt::format("cudaenv installed nothing called `{}`", name), "`cudaenv list` shows the names");
}

int run_uninstall(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  const registry::Store store = context.store_to_change(arguments);
  const install::ManagedInstalls managed(store.folder());
  const FileLock lock = managed.lock([&](const std::string& line) { context.console.warn(line); });
  const bool is_registered = std::ranges::count(store.installs(), name, &toolkit::Install::name) != 0;
  if (!is_registered && (name == "gcc" || name.starts_with("gcc-"))) {
    uninstall_compiler(context, managed, name);
    return exit_done;
  }
  const toolkit::Install install = install_called(context, store, name);
  const std::string place = context.places.show(install.root);
  if (!managed.owns(install.root)) {
    throw Error(fmt::format("{} ({}) {}", install.name, place,
                            is_present(install.root) ? "is not cudaenv's to delete" : "is gone already"),
                fmt::format("`cudaenv remove {}` forgets it", install.name));
  }
  const long long bytes = install::space_held_by(install.root);
  const Strings kept = uninstall_tree(store, install.root);
  context.console.print(fmt::format("Uninstalled {} and freed {}", install.name,
                                    install::size_text(bytes - install::space_held_by(install.root))));
  if (!kept.empty()) {
    context.console.warn(fmt::format("{} keeps what cudaenv did not put there: {}{}", place, kept[0],
                                     kept.size() > 1 ? fmt::format(" and {} more", kept.size() - 1) : ""));
  }
  return exit_done;
}

}  // namespace

Command uninstall_command() {
  return {.name = "uninstall",
          .operands = "NAME",
          .summary = "Delete something that cudaenv installed",
          .options = {site_option()},
          .completes = Completes::names,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_uninstall};
}

}  // namespace cudaenv::cli
