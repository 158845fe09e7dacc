#include "registry/merge.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "registry/names.hpp"

namespace cudaenv::registry {
namespace {

std::string unused_name(const Install& install, const std::vector<Install>& entries,
                        const std::vector<Install>& others) {
  const std::string usual = default_name(install);
  std::string name = usual;
  const auto is_taken = [&](const Install& entry) {
    return entry.name == name && !same_install(entry, install);
  };
  for (int number = 2; std::ranges::any_of(entries, is_taken) || std::ranges::any_of(others, is_taken);
       ++number) {
    name = fmt::format("{}-{}", usual, number);
  }
  return name;
}

/// A bind mount gives one folder two real paths, and so does a move that leaves a link behind.
bool is_mounted_twice(const Install& entry, const Install& fresh) {
  return entry.layout == fresh.layout && entry.variant == fresh.variant && entry.stamp == fresh.stamp &&
         same_file(entry.root, fresh.root);
}

}  // namespace

bool same_install(const Install& left, const Install& right) {
  const bool processors_agree =
      left.processor == right.processor || left.processor.empty() || right.processor.empty();
  return left.release == right.release && processors_agree && left.same_place(right);
}

Merged merge_into(std::vector<Install>& entries, Install fresh, const std::vector<Install>& others) {
  if (!is_utf8(fresh.root.string())) {
    throw bad_input(fmt::format("the path {} is not UTF-8, so it cannot be stored", fresh.root),
                    "rename that folder");
  }
  auto entry =
      std::ranges::find_if(entries, [&](const Install& known) { return same_install(known, fresh); });
  if (entry == entries.end()) {
    entry =
        std::ranges::find_if(entries, [&](const Install& known) { return is_mounted_twice(known, fresh); });
    if (entry != entries.end() && !is_link(entry->root)) return {*entry};
  }
  if (entry == entries.end()) {
    entry = std::ranges::find_if(
        entries, [&](const Install& known) { return known.same_place(fresh) && known.host == fresh.host; });
  }
  if (entry == entries.end()) {
    fresh.name = unused_name(fresh, entries, others);
    entries.push_back(fresh);
    return {fresh, true};
  }
  const bool outgrew_its_name = entry->release != fresh.release && has_default_name(*entry);
  fresh.name = outgrew_its_name ? unused_name(fresh, entries, others) : entry->name;
  fresh.on_its_own = fresh.on_its_own || entry->on_its_own;
  if (fresh.stamp == entry->stamp) fresh.host = entry->host;
  *entry = fresh;
  return {fresh};
}

}  // namespace cudaenv::registry
