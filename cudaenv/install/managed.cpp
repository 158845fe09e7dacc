#include "install/managed.hpp"

#include <unistd.h>

#include <set>

#include "base/document.hpp"
#include "install/tree.hpp"

namespace cudaenv::install {
namespace {

constexpr const char* file_list = ".cudaenv-files";

Strings listed_files(const fs::path& root) {
  Strings files = split(read_or_empty(root / file_list, std::size_t{64} << 20U), '\0');
  append(files, {toolkit::managed_mark, file_list});
  return files;
}

void remove_empty_folders(const fs::path& folder) {
  for (const std::string& name : list_names(folder)) {
    if (!is_link(folder / name) && is_folder(folder / name)) remove_empty_folders(folder / name);
  }
  ::rmdir(folder.c_str());
}

}  // namespace

std::optional<ManagedInstall> managed_install_at(const fs::path& root) {
  try {
    return ManagedInstall{real_path(root),
                          selection::recipe_from(TomlNode(load_document(root / toolkit::managed_mark)))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_marker(const fs::path& root, const Recipe& recipe) {
  save_document(root / toolkit::managed_mark, selection::table_of(recipe));
}

void write_file_list(const fs::path& tree, const Strings& others) {
  Strings files = files_under(tree);
  std::erase_if(files, [&](const std::string& file) { return includes(others, file); });
  write_atomically(tree / file_list, join(files, {"\0", 1}));
}

Strings files_of_others(const fs::path& root) {
  const Strings listed = listed_files(root);
  const std::set<std::string> own(listed.begin(), listed.end());
  Strings files = files_under(root);
  std::erase_if(files, [&](const std::string& file) {
    return own.contains(file) || file == toolkit::uninstalling_mark;
  });
  return files;
}

std::string a_lost_file(const fs::path& root) {
  const Strings listed = listed_files(root);
  const auto lost =
      std::ranges::find_if(listed, [&](const std::string& file) { return !is_present(root / file); });
  return lost == listed.end() ? "" : *lost;
}

std::vector<ManagedInstall> ManagedInstalls::contents() const {
  std::vector<ManagedInstall> all;
  for (const std::string& name : list_names(installs())) {
    if (auto known = managed_install_at(installs() / name)) all.push_back(std::move(*known));
  }
  return all;
}

bool ManagedInstalls::owns(const fs::path& root) const {
  return same_file(root.parent_path(), installs()) && !is_link(root) &&
         !first_existing(root, {toolkit::managed_mark, toolkit::uninstalling_mark}).empty();
}

FileLock ManagedInstalls::lock(const std::function<void(const std::string&)>& say) const {
  make_folders(staging());
  return FileLock(installs() / ".lock", {.per_holder = std::chrono::hours(48), .on_waiting = [&] {
                                           say("waiting for another cudaenv to finish its install");
                                         }});
}

fs::path ManagedInstalls::compiler_link(const Version& release) const {
  return state_ / fmt::format("compilers/cuda-{}", release);
}

Paths ManagedInstalls::leftovers() const {
  Paths left;
  // The names that TemporaryFolder and `install gcc` give, in folders that cudaenv made.
  for (const char* pattern : {"install.??????", "cudaenv.??????", "removed.??????"})
    append(left, expand(staging(), pattern));
  append(left, expand(compiler_prefixes(), "cuda-[0-9]*.[0-9]*"));
  const Paths links = expand(state_, "compilers/cuda-*");
  std::erase_if(left, [&](const fs::path& path) {
    return is_link(path) || is_link(path.parent_path()) || !is_folder(path) ||
           std::ranges::any_of(links, [&](const fs::path& link) { return same_file(link, path); });
  });
  return left;
}

Paths ManagedInstalls::being_removed() const {
  Paths roots;
  for (const fs::path& mark : expand(installs(), fmt::format("*/{}", toolkit::uninstalling_mark))) {
    if (owns(mark.parent_path())) roots.push_back(real_path(mark.parent_path()));
  }
  return roots;
}

fs::path ManagedInstalls::publish(const fs::path& tree, const Recipe& recipe, const fs::path& base) const {
  if (!base.empty()) {
    replace_folder(tree, base);  // Builds have recorded this path.
    return base;
  }
  std::string hashes;
  for (const Package& package : recipe.packages) hashes += package.sha256;
  const std::string name = fmt::format("{}-{}-{}-{}", recipe.component, recipe.version.release(),
                                       recipe.source, digest(hashes).substr(0, 8));
  fs::path folder = installs() / name;
  for (int number = 2; is_present(folder); ++number) folder = installs() / fmt::format("{}-{}", name, number);
  rename_path(tree, folder);
  return real_path(folder);
}

Strings ManagedInstalls::remove(const fs::path& root, const std::function<void()>& forget) {
  if (is_present(root / toolkit::managed_mark))
    rename_path(root / toolkit::managed_mark, root / toolkit::uninstalling_mark);
  Strings others = files_of_others(root);
  std::set<std::string> kept(others.begin(), others.end());
  kept.insert({file_list, toolkit::uninstalling_mark});
  for (const std::string& file : files_under(root)) {
    if (!kept.contains(file)) remove_tree(root / file);
  }
  remove_empty_folders(root);
  forget();
  for (const char* last : {file_list, toolkit::uninstalling_mark}) remove_tree(root / last);
  ::rmdir(root.c_str());
  return others;
}

}  // namespace cudaenv::install
