#include "install/shelf.hpp"

#include <unistd.h>

#include <set>

#include "base/document.hpp"
#include "install/tree.hpp"

namespace cudaenv {
namespace {

constexpr const char* file_list = ".cudaenv-files";

Strings listed_files(const fs::path& root) {
  Strings files = split(read_or_empty(root / file_list, std::size_t{64} << 20U), '\0');
  append(files, {managed_mark, file_list});
  return files;
}

}  // namespace

std::optional<Shelved> shelved_at(const fs::path& root) {
  try {
    return Shelved{real_path(root), recipe_from(load_document(root / managed_mark))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_marker(const fs::path& root, const Recipe& recipe) {
  save_document(root / managed_mark, table_of(recipe));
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
  std::erase_if(files, [&](const std::string& file) { return own.contains(file); });
  return files;
}

std::string a_lost_file(const fs::path& root) {
  const Strings listed = listed_files(root);
  const auto lost =
      std::ranges::find_if(listed, [&](const std::string& file) { return !is_present(root / file); });
  return lost == listed.end() ? "" : *lost;
}

std::vector<Shelved> Shelf::contents() const {
  std::vector<Shelved> all;
  for (const std::string& name : list_names(installs())) {
    if (auto shelved = shelved_at(installs() / name)) all.push_back(std::move(*shelved));
  }
  return all;
}

bool Shelf::owns(const fs::path& root) const {
  return same_file(root.parent_path(), installs()) && !is_link(root) && is_file(root / managed_mark);
}

FileLock Shelf::lock(const std::function<void(const std::string&)>& say) const {
  make_folders(staging());
  const fs::path file = installs() / ".lock";
  try {
    return FileLock(file, 0);
  } catch (const Error& error) {
    if (!contains(error.what(), "has held")) throw;
  }
  say("waiting for another cudaenv to finish its install");
  return FileLock(file, 48 * 3600);
}

fs::path Shelf::compiler_link(const Version& release) const {
  return state_ / cat("compilers/cuda-", release);
}

Paths Shelf::leftovers() const {
  Paths left;
  for (const std::string& name : list_names(staging())) left.push_back(staging() / name);
  const Paths links = expand(state_, "compilers/cuda-*");
  for (const std::string& name : list_names(compiler_prefixes())) {
    const fs::path prefix = compiler_prefixes() / name;
    if (std::ranges::none_of(links, [&](const fs::path& link) { return same_file(link, prefix); }))
      left.push_back(prefix);
  }
  return left;
}

Paths Shelf::downloads() const { return expand(state_, "downloads/*"); }

fs::path Shelf::publish(const fs::path& tree, const Recipe& recipe, const fs::path& base) const {
  if (!base.empty()) {
    replace_folder(tree, base);  // Builds have recorded this path.
    return base;
  }
  std::string hashes;
  for (const Package& package : recipe.packages) hashes += package.sha256;
  const std::string name = cat(recipe.component, '-', recipe.version.release(), '-', recipe.source, '-',
                               digest(hashes).substr(0, 8));
  fs::path folder = installs() / name;
  for (int number = 2; is_present(folder); ++number) folder = installs() / cat(name, '-', number);
  rename_path(tree, folder);
  return real_path(folder);
}

Strings Shelf::remove(const fs::path& root) const {
  Strings others = files_of_others(root);
  if (others.empty()) {
    const TemporaryFolder bin(staging(), "removed");
    rename_path(root, bin.path() / "tree");
    return others;
  }
  remove_tree(root / managed_mark);
  for (const std::string& file : files_under(root)) {
    if (includes(others, file)) continue;
    remove_tree(root / file);
    fs::path folder = (root / file).parent_path();
    while (folder != root && ::rmdir(folder.c_str()) == 0) folder = folder.parent_path();
  }
  return others;
}

}  // namespace cudaenv
