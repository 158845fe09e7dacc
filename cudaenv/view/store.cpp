#include "view/store.hpp"

#include "base/document.hpp"
#include "base/encoding.hpp"
#include "base/file_lock.hpp"
#include "base/writing.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::view {
namespace {

constexpr const char* building_prefix = ".building-";

toml::table manifest_of(const fs::path& view) {
  try {
    return load_document(view / toolkit::view_mark);
  } catch (const Error&) {
    return {};  // A view holds nothing of the user's, so a damaged one is simply rebuilt.
  }
}

bool is_fresh(const fs::path& view, const ViewPlan& plan) {
  // The manifest is written last, so a newer folder has been tampered with.
  const std::int64_t built = modified_at(view / toolkit::view_mark);
  return built != 0 && modified_at(view / "lib") <= built && modified_at(view / "bin") <= built &&
         manifest_of(view)["stamp"] == plan.stamp;
}

}  // namespace

fs::path ensure_view_in(const fs::path& parent, const ViewPlan& plan) {
  fs::path view = parent / plan.name;
  if (is_fresh(view, plan)) return view;
  make_folders(parent);
  const FileLock lock(parent / ".lock");
  if (is_fresh(view, plan)) return view;

  for (const std::string& name : list_names(parent, building_prefix + plan.name)) remove_tree(parent / name);
  const TemporaryFolder staging(parent, fmt::format("{}{}", building_prefix, plan.name));
  const fs::path staged = staging.path() / "view";
  make_folders(staged);
  plan.fill(staged);
  toml::array sources;
  for (const fs::path& source : plan.sources) {
    if (is_utf8(source.string())) sources.push_back(source.string());
  }
  write_new_file(
      staged / toolkit::view_mark,
      toml_text(toml::table{
          {"format", document_format}, {"stamp", plan.stamp}, {"sources", sources}, {"host", host_name()}}));
  replace_folder(staged, view);
  return view;
}

fs::path ensure_view(const Places& places, const ViewPlan& plan) {
  if (is_plain_path(places.root) && is_fresh(places.root / "views" / plan.name, plan))
    return places.root / "views" / plan.name;
  return ensure_view_in(places.cache("views"), plan);
}

Paths abandoned_views(const Places& places) {
  Paths abandoned;
  for (const fs::path& parent : places.caches("views")) {
    if (!is_file(parent / ".lock")) continue;  // No view was ever built there.
    const FileLock lock(parent / ".lock");
    for (const std::string& name : list_names(parent)) {
      const toml::table manifest = manifest_of(parent / name);
      const bool lost_a_source = !std::ranges::all_of(
          texts_of(manifest["sources"]), [](const std::string& source) { return is_folder(source); });
      if (!is_link(parent / name) &&
          (name.starts_with(building_prefix) || (lost_a_source && text_of(manifest["host"]) == host_name())))
        abandoned.push_back(parent / name);
    }
  }
  return abandoned;
}

}  // namespace cudaenv::view
