#include "registry/registry.hpp"

#include "base/writing.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::registry {

const std::vector<Install>& Registry::entries() {
  if (!loaded_) combine(user_.installs());
  return entries_;
}

void Registry::combine(std::vector<Install> own) {
  const auto own_count = static_cast<std::ptrdiff_t>(own.size());
  for (Install& shared : site_.installs()) {
    const auto hides = [&](const Install& entry) {
      return entry.name == shared.name || same_install(entry, shared);
    };
    shared.from_site = true;
    if (std::none_of(own.begin(), own.begin() + own_count, hides)) own.push_back(std::move(shared));
  }
  entries_ = std::move(own);
  loaded_ = true;
}

Install Registry::current(const Install& entry) {
  if (entry.stamp == toolkit::stamp_of(entry.watched) && is_folder(entry.root)) return entry;
  Install known = entry;
  std::optional<Install> fresh = toolkit::read_again(known);
  // A root that has become a link shows what it points to, which is no upgrade.
  if (fresh && !known.from_site && known.host == host_name() && !is_link(known.root)) {
    try {
      Install stored = record({*fresh}, true).at(0).install;
      if (stored.name == known.name) return stored;
    } catch (const Error&) {
      fresh->host = known.host;  // A full disk costs only the next reading.
    }
  }
  if (!fresh || !same_install(known, *fresh)) {
    known.missing = true;
    return known;
  }
  fresh->name = known.name;
  fresh->on_its_own = known.on_its_own;
  fresh->from_site = known.from_site;
  return *fresh;
}

std::vector<Install> Registry::all_current() {
  std::vector<Install> all;
  for (const Install& entry : std::vector<Install>(entries())) all.push_back(current(entry));
  // An install that was upgraded in place has just been stored under a new default name.
  std::erase_if(all, [&](const Install& old) {
    return std::ranges::find(entries_, old.name, &Install::name) == entries_.end();
  });
  for (const Install& entry : entries_) {
    if (std::ranges::find(all, entry.name, &Install::name) == all.end()) all.push_back(entry);
  }
  return all;
}

std::vector<Merged> Registry::record(const std::vector<Install>& found, bool may_forget) {
  const std::vector<Install> shared = site_.installs();
  std::vector<Merged> results;
  std::vector<Install> own;
  const auto merge_all = [&](std::vector<Install>& entries) {
    for (const Install& install : found) {
      const auto is_same = [&](const Install& entry) { return same_install(entry, install); };
      const auto at_site = std::ranges::find_if(shared, is_same);
      if (at_site != shared.end() && std::ranges::none_of(entries, is_same)) {
        results.push_back({*at_site});
      } else {
        results.push_back(merge_into(entries, install, shared));
      }
    }
    own = entries;
  };
  if (may_forget && (borrowed_ || user_.folder().empty() || !can_write_in(user_.folder()))) {
    std::vector<Install> known = entries();
    std::erase_if(known, [](const Install& entry) { return entry.from_site; });
    merge_all(known);
  } else {
    user_.update(merge_all);
  }
  combine(std::move(own));
  return results;
}

}  // namespace cudaenv::registry
