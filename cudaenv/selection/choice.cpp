#include "selection/choice.hpp"

#include <array>
#include <boost/filesystem/operations.hpp>

#include "base/error.hpp"
#include "registry/store.hpp"
#include "selection/pin.hpp"

namespace cudaenv::selection {
namespace {

Request parse_from(const std::string& text, const std::string& source, const std::string& advice) {
  try {
    return parse_request(text);
  } catch (const Error& error) {
    throw bad_input(fmt::format("{}: {}", source, error.what()), advice);
  }
}

}  // namespace

std::string_view to_string(Origin origin) {
  constexpr std::array<std::string_view, 5> names{"argument", "shell", "file", "global", "none"};
  return names.at(static_cast<std::size_t>(origin));
}

std::string Choice::source(const Places& places) const {
  if (origin == Origin::shell) return fmt::format(" (from {})", version_variable);
  if (origin == Origin::file) return fmt::format(" (from {})", places.show(file));
  if (origin != Origin::global) return "";
  return file.parent_path() == places.root ? " (your default)" : " (the site's default)";
}

fs::path shell_folder(const Environment& environment) {
  const std::string& named = environment.get("PWD");
  const bool is_usable = named.starts_with('/') && !contains(named + '/', "/../");
  if (is_usable && same_file(named, ".")) return absolute_path(named);
  // A deleted folder, such as an old `build`, still lies under its project's pin.
  fs::path folder = working_folder();
  boost::system::error_code ignored;
  if (is_usable && (folder.empty() || fs::weakly_canonical(named, ignored) == folder))
    return absolute_path(named);
  return folder;
}

Choice standing_choice(const Environment& environment, const Places& places) {
  if (const std::string& text = environment.get(version_variable); !trim(text).empty()) {
    return {parse_from(text, version_variable, "`cudaenv use --unset` clears it"), Origin::shell};
  }
  const fs::path here = shell_folder(environment);
  if (here.empty())
    throw Error("this folder has been deleted, so its pin is unknown", "change to one that exists");
  if (const fs::path pin = find_pin(here); !pin.empty()) return {read_pin(pin), Origin::file, pin};
  for (const registry::Store& store : {registry::Store(places.root), registry::Store(places.site)}) {
    if (const auto text = store.default_request()) {
      const fs::path file = store.default_file();
      return {parse_from(*text, file.string(), "`cudaenv global VERSION` sets it again"), Origin::global,
              file};
    }
  }
  return {};
}

}  // namespace cudaenv::selection
