#include "registry/registry.hpp"

#include "base/writing.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::registry {

const std::vector<toolkit::Install>& Registry::entries() {
  if (!loaded_) combine(user_.installs());
  return entries_;
}

void Registry::combine(std::vector<toolkit::Install> own) {
  const auto own_count = static_cast<std::ptrdiff_t>(own.size());
  for (toolkit::Install& shared : site_.installs()) {
    const auto hides = [&](const toolkit::Install& entry) {
      return entry.name == shared.name || same_install(entry, shared);
    };
    shared.from_site = true;
    if (std::none_of(own.begin(), own.begin() + own_count, hides)) own.push_back(std::move(shared));
  }
  entries_ = std::move(own);
  loaded_ = true;
}

toolkit::Install Registry::current(const toolkit::Install& entry) {
  if (entry.stamp == toolkit::stamp_of(entry.watched) && is_folder(entry.root)) return entry;
  toolkit::Install known = entry;
  std::optional<toolkit::Install> fresh = toolkit::read_again(known);
  // A root that has become a link shows what it points to, which is no upgrade.
  if (fresh && !known.from_site && known.host == host_name() && !is_link(known.root)) {
    try {
      toolkit::Install stored = record({*fresh}, true).at(0).install;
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

std::vector<toolkit::Install> Registry::all_current() {
  std::vector<toolkit::Install> all;
  for (const toolkit::Install& entry : std::vector<toolkit::Install>(entries()))
    all.push_back(current(entry));
  // An install that was upgraded in place has just been stored under a new default name.
  std::erase_if(all, [&](const toolkit::Install& old) {
    return std::ranges::find(entries_, old.name, &toolkit::Install::name) == entries_.end();
  });
  for (const toolkit::Install& entry : entries_) {
    if (std::ranges::find(all, entry.name, &toolkit::Install::name) == all.end()) all.push_back(entry);
  }
  return all;
}

std::vector<Merged> Registry::record(const std::vector<toolkit::Install>& found, bool may_forget) {
  const std::vector<toolkit::Install> shared = site_.installs();
  std::vector<Merged> results;
  std::vector<toolkit::Install> own;
  const auto merge_all = [&](std::vector<toolkit::Install>& entries) {
    for (const toolkit::Install& install : found) {
      const auto is_same = [&](const toolkit::Install& entry) { return same_install(entry, install); };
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
    std::vector<toolkit::Install> known = entries();
    std::erase_if(known, [](const toolkit::Install& entry) { return entry.from_site; });
    merge_all(known);
  } else {
    user_.update(merge_all);
  }
  combine(std::move(own));
  return results;
}

}  // namespace cudaenv::registry
