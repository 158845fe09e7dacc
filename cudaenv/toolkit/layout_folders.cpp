#include "base/places.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::toolkit {
namespace {

Paths folders_under(const fs::path& prefix, const Strings& patterns) {
  Paths folders;
  for (const std::string& pattern : patterns) {
    for (const fs::path& folder : expand(prefix, pattern)) {
      const fs::path real = real_path(folder);
      if (is_folder(real)) add_once(folders, real);
    }
  }
  return folders;
}

}  // namespace

bool is_shared_prefix(const fs::path& folder) {
  return folder.string() == "/" || name_of(folder) == "usr" || folder.string().ends_with("/usr/local") ||
         name_of(folder) == ".local";
}

Paths library_folders(const fs::path& prefix) {
  return folders_under(prefix, {fmt::format("lib/{}-linux-gnu", host_processor()), "lib64", "lib"});
}

Paths header_folders(const fs::path& prefix) {
  return folders_under(prefix, {fmt::format("include/{}-linux-gnu", host_processor()), "include"});
}

fs::path target_folder(const fs::path& root) {
  Strings patterns{fmt::format("targets/{}-linux", host_processor())};
  if (host_processor() == "aarch64") patterns.emplace_back("targets/sbsa-linux");
  patterns.emplace_back("targets/*-linux");
  const Paths targets = folders_under(root, patterns);
  return targets.empty() ? fs::path() : targets.front();
}

}  // namespace cudaenv::toolkit
