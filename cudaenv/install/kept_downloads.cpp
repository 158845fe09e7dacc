#include "install/kept_downloads.hpp"

#include "base/places.hpp"
#include "install/downloads.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::install {
namespace {

constexpr std::size_t hash_digits = 12;

bool is_archive_name(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") == hash_digits && name[hash_digits] == '-' &&
         (contains(name, ".tar") || contains(name, ".tgz") || contains(name, ".zip"));
}

bool holds_only_its_wheel(const fs::path& folder) {
  const std::string name = name_of(folder);
  const std::string release = replace_all(name.substr(0, name.rfind('-') + 1), "-", "_");
  return std::ranges::all_of(list_names(folder), [&](const std::string& file) {
    return replace_all(file, "-", "_").starts_with(release) && file.ends_with(".whl") &&
           is_file(folder / file);
  });
}

}  // namespace

fs::path archive_file(const fs::path& state, const Package& package) {
  return state / "downloads" /
         fmt::format("{}-{}", package.sha256.substr(0, hash_digits), name_of(package.location));
}

fs::path wheel_folder(const fs::path& state, const Package& package) {
  return state / "downloads" / fmt::format("{}-{}-{}", package.name, package.version, host_processor());
}

Paths downloads_by_name(const fs::path& state) {
  Paths found = expand(state, "downloads/*");
  std::erase_if(found, [](const fs::path& path) {
    const std::string name = name_of(path);
    const bool is_wheel_folder = (name.starts_with("nvidia-") || toolkit::is_addon(before(name, "-cu1"))) &&
                                 (name.ends_with("-x86_64") || name.ends_with("-aarch64"));
    return is_link(path) || !(is_folder(path) ? is_wheel_folder : is_file(path) && is_archive_name(name));
  });
  return found;
}

Paths own_downloads(const fs::path& state, const Environment& environment) {
  Paths found = downloads_by_name(state);
  std::erase_if(found, [&](const fs::path& path) {
    const std::string name = name_of(path);
    if (is_folder(path)) return !holds_only_its_wheel(path);
    return !name.ends_with(".part") && !hash_file(path, environment).starts_with(name.substr(0, hash_digits));
  });
  return found;
}

}  // namespace cudaenv::install
