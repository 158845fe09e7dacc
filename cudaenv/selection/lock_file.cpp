#include "selection/lock_file.hpp"

#include <functional>

#include "base/document.hpp"
#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv::selection {
namespace {

constexpr std::size_t largest_lock = std::size_t{1} << 20U;

/// One package a line, so that a change reads well in a diff; toml++ would sort the keys, the hash before
/// the version. Every value is a plain word.
std::string recipe_text(const Recipe& recipe, const std::string& platform) {
  const auto pairs = [](TomlNode table, std::string_view keys) {
    Strings all;
    for (const std::string& key : words(keys)) {
      if (table[key]) all.push_back(fmt::format("{} = \"{}\"", key, text_of(table[key])));
    }
    return all;
  };
  const toml::table table = table_of(recipe);
  std::string text = fmt::format("\n[[install]]\nplatform = \"{}\"\n{}\npackages = [\n", platform,
                                 join(pairs(TomlNode(table), "component source version cuda profile"), "\n"));
  for (const TomlNode package : items_of(table["packages"]))
    text += fmt::format("  {{ {} }},\n", join(pairs(package, "name version build sha256"), ", "));
  return text + "]\n";
}

}  // namespace

Lock parse_lock(std::string_view bytes) {
  if (bytes.size() > largest_lock) throw Error("it is larger than 1 MiB");
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw Error("it holds binary data");
  const toml::table document = parse_toml(*text);
  const int format = document["format"].value_or(0);
  if (format > document_format)
    throw Error(fmt::format("it has format {}, from a newer cudaenv", format), "upgrade cudaenv",
                Error::Kind::newer_format);
  if (format < 1 || text_of(document["request"]).empty() || items_of(document["install"]).empty())
    throw Error("it lacks a `format` number, a `request` text or an `[[install]]` table");

  Lock lock{.request = parse_request(text_of(document["request"])).text()};
  for (const TomlNode table : items_of(document["install"])) {
    const std::string platform = text_of(table["platform"]);
    if (!is_package_word(platform)) throw Error("an install has no `platform`");
    Recipe recipe = recipe_from(table);
    std::vector<Recipe>& recipes = lock.platforms[platform];
    if (recipe.component == "gcc" || std::ranges::count(recipes, recipe.component, &Recipe::component) != 0)
      throw Error(fmt::format("it has a {} too many for {}", recipe.component, platform));
    recipes.push_back(std::move(recipe));
  }
  for (auto& [platform, recipes] : lock.platforms) {
    std::stable_partition(recipes.begin(), recipes.end(), std::mem_fn(&Recipe::is_toolkit));
    if (!recipes[0].is_toolkit()) throw Error("it has no toolkit for " + platform);
  }
  return lock;
}

std::string host_platform() {
  const bool is_arm_server = host_processor() == "aarch64" && !is_file("/etc/nv_tegra_release");
  return is_arm_server ? "linux-sbsa" : "linux-" + host_processor();
}

fs::path lock_beside(const fs::path& pin) { return pin.parent_path() / lock_name; }

std::optional<Lock> read_lock(const fs::path& file) {
  if (!is_present(file)) return std::nullopt;
  try {
    const std::optional<std::string> bytes = read_file(file, largest_lock + 1);
    if (!bytes) throw Error("it is not a file that you can read");
    return parse_lock(*bytes);
  } catch (const Error& error) {
    // A link may lead to a private file, whose words must not end up in a log.
    throw bad_input(fmt::format("{}: {}", file,
                                is_link(file) ? "it links to something that is not a lock" : error.what()),
                    error.kind() == Error::Kind::newer_format
                        ? error.next_step()
                        : "restore it, or delete it and run `cudaenv lock`");
  }
}

std::string lock_text(const Lock& lock) {
  std::string text = fmt::format(
      "# Written by `cudaenv lock`. `cudaenv install` reproduces it.\nformat = {}\nrequest = \"{}\"\n",
      document_format, lock.request);
  for (const auto& [platform, recipes] : lock.platforms) {
    for (const Recipe& recipe : recipes) text += recipe_text(recipe, platform);
  }
  return text;
}

void write_lock(const fs::path& file, const Lock& lock) { write_atomically(file, lock_text(lock)); }

std::vector<Recipe> locked_recipes(const Choice& choice) {
  if (choice.origin != Origin::file) return {};
  try {
    std::optional<Lock> lock = read_lock(lock_beside(choice.file));
    if (lock && lock->request == choice.request.text()) return std::move(lock->platforms[host_platform()]);
    return {};
  } catch (const Error&) {
    return {};
  }
}

bool is_made_of(const Install& install, const Recipe& recipe) {
  if (install.kind != toolkit::Kind::managed || install.is_toolkit() != recipe.is_toolkit()) return false;
  const std::string marker = read_or_empty(install.root / toolkit::managed_mark);
  return std::ranges::all_of(recipe.packages,
                             [&](const Package& package) { return contains(marker, package.sha256); });
}

}  // namespace cudaenv::selection
