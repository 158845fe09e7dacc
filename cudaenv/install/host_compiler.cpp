#include "install/host_compiler.hpp"

#include "install/conda_client.hpp"
#include "install/managed.hpp"

namespace cudaenv::install {

Recipe resolve_host_compiler(const Install& toolkit, int torch_limit, const InstallContext& context) {
  // What a newer gcc builds may not load beside the machine's own libstdc++, as in Python.
  constexpr int oldest_worth_choosing = 9;
  int newest = std::max(system_cxx_runtime(), oldest_worth_choosing);
  for (const int limit : {toolkit.max_gcc, torch_limit})
    newest = limit == 0 ? newest : std::min(newest, limit);
  const std::string platform = host_processor() == "x86_64" ? "linux-64" : "linux-" + host_processor();
  const std::string compiler = "gxx_impl_" + platform;
  Recipe recipe{.component = "gcc", .source = "conda", .cuda = toolkit.release};
  try {
    // cuDNN 9 is built for glibc 2.28. On an older machine the solver goes lower.
    recipe.packages = CondaClient(context).solve(
        {fmt::format("{}<{}.0a0", compiler, newest + 1), fmt::format("sysroot_{}<=2.28", platform)});
  } catch (const Error& error) {
    throw Error(fmt::format("cannot get gcc from conda: {}", error.what()),
                fmt::format("your distribution's g++-{} will do as well", newest));
  }
  for (const Package& package : recipe.packages) {
    if (package.name == compiler) recipe.version = Version::leading(package.version);
  }
  return recipe;
}

void install_host_compiler(const Recipe& recipe, const InstallContext& context,
                           const std::function<void(const fs::path&)>& check) {
  const ManagedInstalls managed(context.state);
  const fs::path link = managed.compiler_link(recipe.cuda);
  if (managed_install_at(link)) return;
  for (const fs::path& leftover : managed.leftovers()) remove_tree(leftover);
  const fs::path prefix = managed.compiler_prefixes() / name_of(link);
  if (is_present(prefix) || is_folder(link))
    throw Error(fmt::format("{} is in the way", link), "move it aside");
  make_folders(prefix.parent_path());
  try {
    CondaClient(context).create(prefix, recipe.packages);
    check(prefix / "bin" / fmt::format("{}-conda-linux-gnu-g++", host_processor()));
    write_marker(prefix, recipe);
    replace_link(fs::path(name_of(prefix.parent_path())) / name_of(prefix), link);
  } catch (const Error&) {
    remove_tree(prefix);
    throw;
  }
}

}  // namespace cudaenv::install
