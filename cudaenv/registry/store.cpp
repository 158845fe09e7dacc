#include "registry/store.hpp"

#include "base/document.hpp"
#include "base/file_lock.hpp"
#include "base/writing.hpp"
#include "registry/entry_format.hpp"

namespace cudaenv::registry {

std::vector<Install> Store::installs() const {
  const toml::table document = load_document(registry_file());
  TomlNode entries = document["install"];
  if (entries && !entries.is_array()) throw damaged_document(registry_file(), "`install` is not a list");
  std::vector<Install> all;
  for (const TomlNode entry : items_of(entries)) {
    std::optional<Install> install = install_from(entry);
    if (!install)
      throw damaged_document(registry_file(), fmt::format("entry {} is incomplete", all.size() + 1));
    all.push_back(std::move(*install));
  }
  return all;
}

void Store::update(const std::function<void(std::vector<Install>&)>& edit) const {
  make_folders(folder_);
  const FileLock lock(folder_ / ".lock");
  const std::vector<Install> before = installs();
  std::vector<Install> edited = before;
  edit(edited);
  if (edited == before) return;
  toml::array entries;
  for (const Install& install : edited) entries.push_back(entry_of(install));
  save_document(registry_file(), toml::table{{"install", std::move(entries)}});
}

std::optional<std::string> Store::default_request() const {
  const toml::table document = load_document(default_file(), true);
  return document["request"] ? std::optional(text_of(document["request"])) : std::nullopt;
}

void Store::set_default_request(const std::optional<std::string>& request) const {
  make_folders(folder_);
  const FileLock lock(folder_ / ".lock");
  load_document(default_file(), true);  // Refuses to go on over a damaged or newer file.
  if (request) return save_document(default_file(), toml::table{{"request", *request}});
  remove_tree(default_file());
}

}  // namespace cudaenv::registry
