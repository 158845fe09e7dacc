#include "install/staging.hpp"

#include "install/local_file.hpp"
#include "install/tree.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::install {
namespace {

struct Staged {
  Step* step;
  fs::path tree;
};

/// Each source gets all its packages at once, so that it can fetch them side by side.
void fill_trees(const std::vector<Staged>& all, const fs::path& scratch, const InstallContext& context) {
  std::map<Source*, std::vector<Delivery>> deliveries;
  for (const auto& [step, tree] : all) {
    make_folders(tree);
    if (step->source == nullptr) {
      unpack_local_files(step->recipe, tree, scratch, context);
      continue;
    }
    if (step->base) clone_tree(step->base->root, tree);
    for (Package& package : step->recipe.packages) {
      if (step->needs(package)) {
        deliveries[step->source].push_back({&package, tree});
      } else {
        package.sha256 = step->base->recipe.find(package)->sha256;
      }
    }
  }
  for (const auto& [source, packages] : deliveries) source->deliver(packages, scratch);
}

}  // namespace

Install read_tree(const fs::path& tree, const Recipe& recipe) {
  for (const Install& install : toolkit::read_installs(tree)) {
    const bool is_it = recipe.is_toolkit() ? install.release == recipe.cuda && install.has("cudart")
                                           : !install.is_toolkit() && install.has(recipe.component);
    if (is_it) return install;
  }
  throw Error(fmt::format("the files from {} do not make up {}", recipe.source, title_of(recipe)),
              "try another source");
}

void carry_out(std::vector<Step>& steps, const InstallContext& context, const Check& check) {
  const ManagedInstalls managed(context.state);
  for (const fs::path& leftover : managed.leftovers()) remove_tree(leftover);
  const TemporaryFolder folder(real_path(managed.staging()), "install");
  std::vector<Staged> all;
  for (Step& step : steps) {
    if (!step.is_done()) all.push_back({&step, folder.path() / step.recipe.component});
  }
  if (all.empty()) return;
  {
    const TemporaryFolder scratch(folder.path(), "packages");
    fill_trees(all, scratch.path(), context);
  }
  std::vector<Install> installs;
  for (const auto& [step, tree] : all) {
    complete_tree(tree, step->recipe);
    write_marker(tree, step->recipe);
    write_file_list(tree, step->base ? files_of_others(step->base->root) : Strings());
    installs.push_back(read_tree(tree, step->recipe));
  }
  check(installs);
  // The toolkit comes first in the list and goes last, so it is never there without its add-ons.
  std::ranges::reverse(all);
  for (const auto& [step, tree] : all) {
    step->root = managed.publish(tree, step->recipe, step->base ? step->base->root : fs::path());
  }
}

}  // namespace cudaenv::install
