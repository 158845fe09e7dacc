#include "build/caches.hpp"

#include <boost/filesystem/operations.hpp>

#include "base/writing.hpp"

namespace cudaenv::build {
namespace {

constexpr const char* apart = "cudaenv";

/// pip's and uv's folders for what they fetch. uv's `wheels-vN` has downloaded wheels, and pip's `wheels`
/// built ones.
bool holds_downloads(std::string_view name) {
  return name == "http" || starts_with_any(name, {"http-v", "wheels-v", "archive-v", "simple-v",
                                                  "flat-index-v", "git-v", "files-v"});
}

fs::path usual_cache(const Environment& environment, const char* variable, const char* name) {
  if (!environment.get(variable).empty()) {
    const fs::path chosen = absolute_path(environment.get(variable));
    return name_of(chosen.parent_path()) == apart ? chosen.parent_path().parent_path()
                                                  : chosen;  // A build within a build.
  }
  for (const fs::path& folder : environment.folders("XDG_CACHE_HOME")) return folder / name;
  for (const fs::path& home : environment.folders("HOME")) return home / ".cache" / name;
  return {};
}

/// Another build may be doing the same, and a cache that is not shared is only slower.
void share_downloads(const fs::path& own) {
  boost::system::error_code ignored;
  const fs::path shared = own.parent_path().parent_path();
  for (const std::string& name : list_names(own)) {
    if (!holds_downloads(name) || is_present(shared / name)) continue;
    if (is_link(own / name)) {
      fs::remove(own / name, ignored);
    } else {
      fs::rename(own / name, shared / name, ignored);
    }
  }
  for (const std::string& name : list_names(shared)) {
    if (holds_downloads(name)) fs::create_symlink("../../" + name, own / name, ignored);
  }
}

}  // namespace

SeparateCaches::SeparateCaches(const std::string& key, Environment& environment) {
  for (const auto& [variable, name] : {std::pair("PIP_CACHE_DIR", "pip"), std::pair("UV_CACHE_DIR", "uv")}) {
    const fs::path usual = usual_cache(environment, variable, name);
    if (usual.empty() || is_one_of(environment.get(variable), {"off", "false", "no", "0"}) ||
        !can_write_in(usual / apart / key))
      continue;
    share_downloads(own_.emplace_back(usual / apart / key));
    environment.set(variable, own_.back().string());
  }
  if (const fs::path usual = usual_cache(environment, "TORCH_EXTENSIONS_DIR", "torch_extensions");
      !usual.empty()) {
    jit_ = usual / apart / key;
    environment.set("TORCH_EXTENSIONS_DIR", jit_.string());
  }
}

SeparateCaches::~SeparateCaches() { std::ranges::for_each(own_, share_downloads); }

}  // namespace cudaenv::build
