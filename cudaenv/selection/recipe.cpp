#include "selection/recipe.hpp"

#include <array>

#include "base/error.hpp"

namespace cudaenv {
namespace {

constexpr std::array<std::string_view, 3> profile_names{"minimal", "default", "full"};
constexpr std::size_t most_packages = 200;

Package package_from(const Value& table) {
  Package package{.name = table["name"].text(),
                  .version = table["version"].text(),
                  .build = table["build"].text(),
                  .sha256 = lower(table["sha256"].text())};
  // One of conda's own packages starts with an underscore.
  if (!is_package_word(trim(package.name, "_")))
    throw Error("a package's `name` is missing or is not a plain name");
  if (!is_package_word(package.version) || (!package.build.empty() && !is_package_word(package.build)))
    throw Error(cat("the `version` or `build` of ", package.name, " is missing or is not a plain word"));
  if (!is_sha256(package.sha256)) throw Error(cat("the `sha256` of ", package.name, " is not 64 hex digits"));
  return package;
}

}  // namespace

std::string_view name_of(Profile profile) { return profile_names.at(static_cast<std::size_t>(profile)); }

std::optional<Profile> profile_named(std::string_view name) {
  const auto* found = std::ranges::find(profile_names, name);
  if (found == profile_names.end()) return std::nullopt;
  return static_cast<Profile>(found - profile_names.begin());
}

bool Package::is_same_as(const Package& other) const {
  if (!sha256.empty() && !other.sha256.empty()) return sha256 == other.sha256;
  return name == other.name && version == other.version && build == other.build;
}

const Package* Recipe::find(const Package& package) const {
  const auto found =
      std::ranges::find_if(packages, [&](const Package& own) { return own.is_same_as(package); });
  return found == packages.end() ? nullptr : &*found;
}

bool Recipe::holds(const Recipe& other) const {
  return component == other.component && source == other.source &&
         std::ranges::all_of(other.packages,
                             [&](const Package& package) { return find(package) != nullptr; });
}

bool is_package_word(std::string_view word) {
  const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
  return !word.empty() && word.size() <= 200 && is_alphanumeric(word[0]) &&
         std::ranges::all_of(word, [&](char c) {
           return is_alphanumeric(c) || contains("._+-", {&c, 1});
         });
}

bool is_sha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Value table_of(const Recipe& recipe) {
  Value packages = Value::list();
  for (const Package& package : recipe.packages) {
    packages.push(Value::table({{"name", package.name},
                                {"version", package.version},
                                {"build", Value::text_or_null(package.build)},
                                {"sha256", package.sha256}}));
  }
  return Value::table({{"component", recipe.component},
                       {"source", recipe.source},
                       {"version", recipe.version.string()},
                       {"cuda", Value::text_or_null(recipe.cuda.string())},
                       {"profile", recipe.is_toolkit() ? Value(name_of(recipe.profile)) : Value()},
                       {"packages", packages}});
}

Recipe recipe_from(const Value& table) {
  Recipe recipe{.component = table["component"].text(),
                .source = table["source"].text(),
                .version = Version::parse(table["version"].text()).value_or(Version()),
                .cuda = Version::parse(table["cuda"].text()).value_or(Version()),
                .profile = profile_named(table["profile"].text()).value_or(Profile::usual)};
  if (!is_one_of(recipe.component, {"cuda", "cudnn", "nccl", "gcc"}))
    throw Error("`component` is not cuda, cudnn, nccl or gcc");
  if (!is_one_of(recipe.source, {"nvidia", "conda", "pip", "file"}))
    throw Error("`source` is not nvidia, conda, pip or file");
  if (recipe.version.empty() || (recipe.cuda.empty() && recipe.source != "file"))
    throw Error("`version` or `cuda` is not a version in quotes");
  const std::vector<Value>& packages = table["packages"].items();
  if (packages.empty() || packages.size() > most_packages)
    throw Error(cat("`packages` is not a list of 1 to ", most_packages));
  for (const Value& package : packages) recipe.packages.push_back(package_from(package));
  return recipe;
}

}  // namespace cudaenv
