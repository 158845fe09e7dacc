#include "gpucode/finding.hpp"

#include <boost/filesystem/directory.hpp>

namespace cudaenv::gpucode {

std::pair<Paths, bool> files_under(const fs::path& folder, std::size_t limit,
                                   const std::function<bool(const fs::path&)>& enters) {
  Paths folders{folder};
  Paths files;
  std::size_t seen = 0;
  for (std::size_t i = 0; i < folders.size() && seen <= limit; ++i) {
    boost::system::error_code failure;
    for (fs::directory_iterator entry(folders[i], failure), end; !failure && entry != end && ++seen <= limit;
         entry.increment(failure)) {
      boost::system::error_code ignored;
      const fs::file_type type = entry->symlink_status(ignored).type();
      if (type == fs::regular_file || (type == fs::symlink_file && is_file(entry->path())))
        files.push_back(entry->path());
      if (type == fs::directory_file && (!enters || enters(entry->path()))) folders.push_back(entry->path());
    }
  }
  std::ranges::sort(files, {}, [](const fs::path& file) -> const std::string& { return file.string(); });
  return {files, seen <= limit};
}

Paths files_of_distribution(const fs::path& dist_info) {
  constexpr std::size_t largest_record = std::size_t{64} << 20U;
  Paths files;
  for (const std::string& line : split(read_or_empty(dist_info / "RECORD", largest_record), '\n')) {
    const std::string name(line.starts_with('"') ? before(line.substr(1), "\",") : before(line, ","));
    if (!name.empty()) files.push_back((dist_info.parent_path() / name).lexically_normal());
  }
  // What pip records when it has run `setup.py install`.
  for (const std::string& name :
       split(read_or_empty(dist_info / "installed-files.txt", largest_record), '\n'))
    files.push_back((dist_info / name).lexically_normal());
  return files;
}

}  // namespace cudaenv::gpucode
