#include "link/state.hpp"

#include <deque>

namespace cudaenv::link {

LinkState LinkState::of(const fs::path& link) {
  LinkState state;
  if (!is_link(link)) {
    if (is_present(link)) state.type = is_folder(link) ? Type::folder : Type::other;
    return state;
  }
  state.type = Type::link;
  state.target = link_target(link);
  if (state.target.parent_path() != "/etc/alternatives") return state;

  // Debian's and Red Hat's files both start with the mode and the link, and later name each choice.
  const std::string group = name_of(state.target);
  const Strings lines = split(
      read_or_empty(first_existing("/var/lib", {"dpkg/alternatives/" + group, "alternatives/" + group})),
      '\n');
  if (lines.size() < 2 || name_of(lines[1]) != name_of(link) ||
      !same_file(fs::path(lines[1]).parent_path(), link.parent_path()))
    return state;
  state.group = group;
  state.automatic = lines[0] == "auto";
  state.target = link_target(state.target);
  for (std::size_t i = 2; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with('/') && lines[i + 1].find_first_of("-@0123456789") == 0)
      state.choices.emplace_back(lines[i]);
  }
  return state;
}

Paths steps_to(const fs::path& path) {
  const Strings names = split(absolute_path(path).string(), '/');
  std::deque<std::string> ahead(names.begin(), names.end());
  fs::path at = "/";
  Paths steps{at};
  for (int links = 0; !ahead.empty() && links < 40;) {
    const std::string name = ahead.front();
    ahead.pop_front();
    if (name == ".." && at != "/") at = at.parent_path();
    if (is_one_of(name, {"", ".", ".."})) continue;
    steps.push_back(at / name);
    if (!is_link(at / name)) {
      at /= name;
      continue;
    }
    const fs::path target = link_target(at / name);
    const Strings more = split(target.string(), '/');
    ahead.insert(ahead.begin(), more.begin(), more.end());
    if (target.is_absolute()) at = "/";
    ++links;
  }
  return steps;
}

}  // namespace cudaenv::link
