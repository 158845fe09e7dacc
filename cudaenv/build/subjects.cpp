#include "build/subjects.hpp"

#include "build/outputs.hpp"
#include "build/packages.hpp"
#include "doctor/loading.hpp"
#include "gpucode/finding.hpp"
#include "gpucode/reading.hpp"
#include "install/downloads.hpp"

namespace cudaenv::build {
namespace {

constexpr std::size_t most_entries_inspected = 1'000'000;

/// In a view, a conda prefix or a uv environment, libraries are links.
std::vector<Subject> subjects_among(const Paths& files) {
  std::vector<Subject> subjects;
  std::set<fs::path> seen;
  for (const fs::path& file : files) {
    if (!is_one_of(file.extension().string(), {".py", ".pyc", ".h"}) && gpucode::is_built_file(file) &&
        seen.insert(real_path(file)).second)
      subjects.push_back({file, real_path(file).string()});
  }
  return subjects;
}

std::vector<Subject> subjects_under(const fs::path& folder) {
  // CMake's trial programs are for whatever GPU nvcc has as its default.
  const auto enters = [](const fs::path& inner) { return name_of(inner) != "CMakeFiles"; };
  const auto [files, is_whole] = gpucode::files_under(folder, most_entries_inspected, enters);
  if (!is_whole)
    throw bad_input(fmt::format("{} has more than a million entries", folder),
                    "name a folder or a file inside it");
  return subjects_among(files);
}

std::vector<Subject> subjects_at(const fs::path& path, const Environment& environment,
                                 const fs::path& scratch) {
  if (is_folder(path)) return subjects_under(path);
  if (path.extension() != ".whl" && read_or_empty(path, 4) != "PK\3\4")
    return {{path, real_path(path).string(), true}};
  const fs::path unpacked = real_path(scratch) / digest(path.string());
  try {
    if (!is_present(unpacked))
      install::unpack_archives({{.name = name_of(path), .file = path, .folder = unpacked}}, environment);
  } catch (const Error&) {
    throw bad_input(fmt::format("{} could not be unpacked", path),
                    "download it again, or give TMPDIR more room");
  }
  std::vector<Subject> members = subjects_under(unpacked);
  for (Subject& one : members) one.path.replace(0, unpacked.size(), real_path(path).string());
  return members;
}

}  // namespace

std::vector<Subject> subjects_named(const std::string& name, const std::optional<python::Python>& python,
                                    const Environment& environment, const fs::path& scratch) {
  if (is_present(name)) return subjects_at(absolute_path(name), environment, scratch);
  for (const auto& [folder, time] : contains(name, "/") ? Distributions() : installed_distributions(python)) {
    if (distribution_named(name_of(folder)) != distribution_named(name)) continue;
    if (const fs::path sources = editable_folder(folder); !sources.empty())
      return subjects_among(built_files_in(sources, 0));
    if (const Paths files = gpucode::files_of_distribution(folder); !files.empty())
      return subjects_among(files);
  }
  for (const fs::path& found :
       {python ? doctor::find_package(name, *python) : fs::path(), environment.find_typed_program(name),
        loader::LibrarySearch(environment).find(name)}) {
    if (!found.empty() && !name.empty()) return subjects_at(found, environment, scratch);
  }
  throw bad_input("there is no file, folder or installed package called `" + name + '`',
                  "give a path, or choose another Python with --python");
}

}  // namespace cudaenv::build
