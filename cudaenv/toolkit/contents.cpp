#include "toolkit/contents.hpp"

#include "toolkit/catalogue.hpp"

namespace cudaenv::toolkit {
namespace {

std::string_view last_name(std::string_view place) { return place.substr(place.rfind('/') + 1); }

}  // namespace

void Contents::add(const std::string& place, const fs::path& source) {
  Paths& sources = members_[place];
  const auto is_same = [&](const fs::path& known) { return same_file(known, source); };
  if (sources.empty() ||
      (is_folder(sources[0]) && is_folder(source) && std::ranges::none_of(sources, is_same))) {
    sources.push_back(source);
  }
}

void Contents::add_folder(const std::string& section, const fs::path& folder, const Filter& wanted) {
  if (!is_folder(folder)) return;
  const fs::path real = real_path(folder);
  add_once(folders_, real);
  for (const std::string& name : list_names(real)) {
    if (name.starts_with('.') || is_one_of(name, {"__init__.py", "__pycache__"}) || (wanted && !wanted(name)))
      continue;
    add(section.empty() ? name : fmt::format("{}/{}", section, name), real / name);
  }
}

void Contents::take(const Contents& other, const Filter& wanted) {
  for (const auto& [place, sources] : other.members_) {
    if (wanted && !wanted(last_name(place))) continue;
    for (const fs::path& source : sources) add(place, source);
  }
}

void Contents::drop(const Filter& unwanted) {
  std::erase_if(members_, [&](const auto& member) { return unwanted(last_name(member.first)); });
}

fs::path Contents::find(std::string_view place) const {
  for (std::size_t end = place.size(); end != std::string_view::npos && end > 0;
       end = place.rfind('/', end - 1)) {
    const auto member = members_.find(place.substr(0, end));
    if (member == members_.end()) continue;
    for (const fs::path& source : member->second) {
      fs::path path = fmt::format("{}{}", source, place.substr(end));
      if (is_file(path) || is_folder(path)) return path;
    }
  }
  return {};
}

Strings Contents::names_in(std::string_view section, std::string_view prefix) const {
  const std::string start = fmt::format("{}/{}", section, prefix);
  Strings names;
  for (auto member = members_.lower_bound(start);
       member != members_.end() && member->first.starts_with(start); ++member) {
    names.push_back(member->first.substr(section.size() + 1));
  }
  return names;
}

std::string Contents::soname(std::string_view stem) const {
  const std::string bare = fmt::format("{}.so", stem);
  const fs::path linked = find("lib/" + bare);
  std::string best;
  const auto rank = [&](const std::string& name) {
    const Version suffix = suffix_of(name);
    return std::tuple(same_file(find("lib/" + name), linked), suffix[0], -static_cast<int>(suffix.size()),
                      suffix);
  };
  for (const std::string& name : names_in("lib", bare + '.')) {
    if (!find("lib/" + name).empty() && (best.empty() || rank(name) > rank(best))) best = name;
  }
  return best.empty() && !linked.empty() ? bare : best;
}

}  // namespace cudaenv::toolkit
