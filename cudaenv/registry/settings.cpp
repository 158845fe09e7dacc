#include "registry/settings.hpp"

#include "base/document.hpp"
#include "registry/store.hpp"

namespace cudaenv::registry {
namespace {

Strings sources_in(TomlNode setting, const fs::path& file) {
  Strings sources = setting.is_array() ? texts_of(setting) : words(replace_all(text_of(setting), ",", " "));
  const auto is_source = [](const std::string& name) { return is_one_of(name, {"nvidia", "conda", "pip"}); };
  if (sources.empty() || !std::ranges::all_of(sources, is_source)) {
    throw bad_input(fmt::format("{}: `sources` is not a list of sources", file),
                    R"(write it like `sources = ["conda", "pip", "nvidia"]`)");
  }
  return sources;
}

/// `"8.6, a100"`, `[86, "a100"]` and `8.6` all read as text with commas.
std::string list_in(TomlNode setting) {
  if (setting.is_string() || setting.is_floating_point()) return text_of(setting);
  if (!setting.is_array()) return fmt::format("{}", setting.value_or(0));
  Strings items;
  std::ranges::transform(items_of(setting), std::back_inserter(items), list_in);
  return join(items, ",");
}

}  // namespace

std::string_view to_string(Libs libs) {
  if (libs == Libs::automatic) return "auto";
  return libs == Libs::toolkit ? "toolkit" : "none";
}

Libs libs_named(const std::string& name, const std::string& origin) {
  for (const Libs libs : {Libs::automatic, Libs::toolkit, Libs::none}) {
    if (lower(trim(name)) == to_string(libs)) return libs;
  }
  throw bad_input(fmt::format("{} is `{}`", origin, name), "choose auto, toolkit or none");
}

Settings Settings::load(const Places& places) {
  Settings settings;
  for (const fs::path& file : {Store(places.site).settings_file(), Store(places.root).settings_file()}) {
    const toml::table document = load_document(file, true);
    for (const auto& [name, node] : document) {
      const std::string_view key = name;
      const TomlNode value(node);
      if (key == "libs") {
        settings.libs = libs_named(text_of(value), fmt::format("`libs` in {}", file));
      } else if (key == "sources") {
        settings.sources = sources_in(value, file);
      } else if (key == "gpus") {
        settings.gpus = list_in(value);
        settings.gpus_file = file;
      } else if (key != "format") {
        throw bad_input(fmt::format("{} has the unknown setting `{}`", file, key),
                        "the settings are `libs`, `sources` and `gpus`");
      }
    }
  }
  return settings;
}

compat::Gpus named_gpus(const std::string& option, const Environment& environment, const Places& places) {
  if (!option.empty()) return compat::parse_gpus(option, "--gpu");
  if (const std::string& list = environment.get("CUDAENV_GPU"); !trim(list).empty())
    return compat::parse_gpus(list, "CUDAENV_GPU");
  const Settings settings = Settings::load(places);
  return trim(settings.gpus).empty()
             ? compat::Gpus()
             : compat::parse_gpus(settings.gpus, fmt::format("`gpus` in {}", settings.gpus_file));
}

}  // namespace cudaenv::registry
