#include "setup/module_tree.hpp"

#include "activation/switch_plan.hpp"
#include "base/writing.hpp"
#include "dialect/file_formats.hpp"
#include "selection/pairing.hpp"

namespace cudaenv::setup {
namespace {

bool is_ours(const fs::path& file) { return contains(read_or_empty(file, 256), dialect::modulefile_mark); }

void replace_modulefiles(const fs::path& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, code] : files) {
    if (is_present(folder / name) && !is_ours(folder / name))
      throw Error(fmt::format("{} is not cudaenv's, and nothing was written", folder / name),
                  "choose another folder");
  }
  make_folders(folder);
  for (const auto& [name, code] : files) write_atomically(folder / name, code);
  for (const std::string& name : list_names(folder)) {
    if (!files.contains(name) && is_ours(folder / name)) remove_tree(folder / name);
  }
}

}  // namespace

Modules write_modules(const fs::path& tree, bool for_site, const Environment& environment, Places places) {
  registry::Registry registry(places);
  std::optional<ReadableByAll> readable;
  if (for_site) {
    if (!is_plain_path(tree))
      throw bad_input("nvcc cannot work under a path like " + tree.string(),
                      "choose one without any of :;$\"`\\");
    registry = registry::Registry(registry.site().installs());
    readable.emplace();
    // Others cannot read the administrator's home, so the views go beside the modules.
    // Lmod passes over a name with two underscores, and Environment Modules over one with a dot.
    places = {.root = tree / "__cudaenv/.cudaenv", .site = places.site, .temporary = places.temporary};
  }
  std::vector<toolkit::Install> toolkits = registry.all_current();
  std::erase_if(toolkits, [](const toolkit::Install& install) {
    return !install.is_toolkit() || install.missing || !selection::runs_on(install, host_processor());
  });
  if (toolkits.empty())
    throw Error("there is no toolkit to write a module for",
                for_site ? "run `cudaenv scan --site`" : "run `cudaenv scan`");
  std::ranges::sort(
      toolkits, [](const auto& left, const auto& right) { return selection::ranks_above(left, right, {}); });

  // Others load modules in their own shells, so only the folders to look for a compiler carry over.
  Environment plain;
  for (const char* name : {"PATH", "HOME", "CUDAENV_ROOT", "CUDAENV_SITE"})
    plain.set(name, environment.find(name));
  std::map<std::string, std::string> files;
  Modules modules;
  for (const toolkit::Install& toolkit : toolkits) {
    std::string version = toolkit.release.string();
    if (files.contains(version)) version += '-' + toolkit.name;
    const toolkit::Combination paired = selection::pair_addons(toolkit, {}, registry);
    auto exports = activation::prepare_activation(paired, plain, places, registry::Libs::toolkit, {}).exports;
    exports.values[selection::version_variable] = toolkit.name;
    files[version] = render_tcl(exports, activation::headline(toolkit, {}));
    files[version + ".lua"] = render_lmod(exports, activation::headline(toolkit, {}));
    modules["cuda/" + version] = toolkit;
  }
  replace_modulefiles(tree / "cuda", files);
  return modules;
}

}  // namespace cudaenv::setup
