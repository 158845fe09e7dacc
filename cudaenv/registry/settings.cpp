#include "registry/settings.hpp"

#include "base/document.hpp"
#include "registry/store.hpp"

namespace cudaenv {
namespace {

Strings sources_in(const Value& setting, const fs::path& file) {
  Strings sources =
      setting.type() == Value::Type::text ? words(replace_all(setting.text(), ",", " ")) : setting.texts();
  const auto is_source = [](const std::string& name) { return is_one_of(name, {"nvidia", "conda", "pip"}); };
  if (sources.empty() || !std::ranges::all_of(sources, is_source)) {
    throw bad_input(cat(file, ": `sources` is not a list of sources"),
                    R"(write it like `sources = ["conda", "pip", "nvidia"]`)");
  }
  return sources;
}

}  // namespace

std::string_view name_of(Libs libs) {
  if (libs == Libs::automatic) return "auto";
  return libs == Libs::toolkit ? "toolkit" : "none";
}

Libs libs_named(const std::string& name, const std::string& origin) {
  for (const Libs libs : {Libs::automatic, Libs::toolkit, Libs::none}) {
    if (lower(trim(name)) == name_of(libs)) return libs;
  }
  throw bad_input(cat(origin, " is `", name, '`'), "choose auto, toolkit or none");
}

Settings Settings::load(const Places& places) {
  Settings settings;
  for (const fs::path& file : {Store(places.site).settings_file(), Store(places.root).settings_file()}) {
    const Value document = load_document(file, true);
    for (const auto& [key, value] : document.entries()) {
      if (key == "libs") {
        settings.libs = libs_named(value.text(), cat("`libs` in ", file));
      } else if (key == "sources") {
        settings.sources = sources_in(value, file);
      } else if (key != "format") {
        throw bad_input(cat(file, " has the unknown setting `", key, '`'),
                        "the settings are `libs` and `sources`");
      }
    }
  }
  return settings;
}

}  // namespace cudaenv
