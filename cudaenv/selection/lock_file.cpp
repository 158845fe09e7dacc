#include "selection/lock_file.hpp"

#include <functional>

#include "base/document.hpp"
#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t largest_lock = std::size_t{1} << 20U;

Lock parse_lock(std::string_view bytes) {
  if (bytes.size() > largest_lock) throw Error("it is larger than 1 MiB");
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw Error("it holds binary data");
  const Value document = parse_toml(*text);
  const long long format = document["format"].number();
  if (format > document_format)
    throw Error(cat("it has format ", format, ", from a newer cudaenv"), "upgrade");
  if (format < 1 || document["request"].text().empty() || document["install"].items().empty())
    throw Error("it lacks a `format` number, a `request` text or an `[[install]]` table");

  Lock lock{.request = parse_request(document["request"].text()).text()};
  for (const Value& table : document["install"].items()) {
    const std::string& platform = table["platform"].text();
    if (!is_package_word(platform)) throw Error("an install has no `platform`");
    Recipe recipe = recipe_from(table);
    std::vector<Recipe>& recipes = lock.platforms[platform];
    if (recipe.component == "gcc" || std::ranges::count(recipes, recipe.component, &Recipe::component) != 0)
      throw Error(cat("it has a ", recipe.component, " too many for ", platform));
    recipes.push_back(std::move(recipe));
  }
  for (auto& [platform, recipes] : lock.platforms) {
    std::stable_partition(recipes.begin(), recipes.end(), std::mem_fn(&Recipe::is_toolkit));
    if (!recipes[0].is_toolkit()) throw Error("it has no toolkit for " + platform);
  }
  return lock;
}

/// One package a line, so that a change reads well in a diff. Every value is a plain word.
std::string text_of(const Recipe& recipe, const std::string& platform) {
  const auto pairs = [](const Value& table) {
    Strings all;
    for (const auto& [key, value] : table.entries()) {
      if (value.type() == Value::Type::text) all.push_back(cat(key, " = \"", value.text(), '"'));
    }
    return all;
  };
  const Value table = table_of(recipe);
  std::string text =
      cat("\n[[install]]\nplatform = \"", platform, "\"\n", join(pairs(table), "\n"), "\npackages = [\n");
  for (const Value& package : table["packages"].items())
    text += cat("  { ", join(pairs(package), ", "), " },\n");
  return text + "]\n";
}

}  // namespace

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
    throw bad_input(
        cat(file, ": ", is_link(file) ? "it links to something that is not a lock" : error.what()),
        error.next_step() == "upgrade" ? "upgrade cudaenv"
                                       : "restore it, or delete it and run `cudaenv lock`");
  }
}

void write_lock(const fs::path& file, const Lock& lock) {
  std::string text =
      cat("# Written by `cudaenv lock`. `cudaenv install` reproduces it.\nformat = ", document_format,
          "\nrequest = \"", lock.request, "\"\n");
  for (const auto& [platform, recipes] : lock.platforms) {
    for (const Recipe& recipe : recipes) text += text_of(recipe, platform);
  }
  write_atomically(file, text);
}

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
  if (install.kind != Kind::managed || install.is_toolkit() != recipe.is_toolkit()) return false;
  const std::string marker = read_or_empty(install.root / managed_mark);
  return std::ranges::all_of(recipe.packages,
                             [&](const Package& package) { return contains(marker, package.sha256); });
}

}  // namespace cudaenv
