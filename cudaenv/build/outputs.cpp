#include "build/outputs.hpp"

#include "base/encoding.hpp"
#include "base/json.hpp"
#include "build/packages.hpp"
#include "gpucode/finding.hpp"
#include "gpucode/reading.hpp"
#include "install/downloads.hpp"
#include "install/sizes.hpp"

namespace cudaenv::build {
namespace {

/// The working folder may be a home, or hold a dataset.
constexpr std::size_t most_entries_searched = 100'000;

Paths project_files(const fs::path& folder) {
  const auto enters = [](const fs::path& inner) {
    const std::string name = name_of(inner);
    return (!name.starts_with('.') || name == ".libs") &&
           !is_one_of(name, {"CMakeFiles", "__pycache__", "node_modules"}) &&
           first_existing(inner, {"pyvenv.cfg", "conda-meta", "bin/nvcc"}).empty();
  };
  return gpucode::files_under(folder, most_entries_searched, enters).first;
}

class OutputSearch {
 public:
  OutputSearch(const Plan& plan, const Traces& traces) : plan_(plan), traces_(traces) {}

  Outputs run() {
    const Distributions now = installed_distributions(plan_.options.python);
    for (const auto& [folder, time] : now) {
      const auto earlier = traces_.before.find(folder);
      if (earlier == traces_.before.end() || earlier->second != time) add_distribution(folder);
    }
    for (const fs::path& folder : traces_.folders) add_folder(folder, traces_.started);
    for (const fs::path& file : traces_.journal.outputs) add({file});
    if (!outputs_.files.empty()) return outputs_;

    // An installer does nothing for what is there already, and neither does make.
    const bool installed_any = !outputs_.distributions.empty();
    for (const auto& [folder, time] : now) {
      const std::string name = distribution_named(name_of(folder));
      if (includes(plan_.work.distributions, name) && !includes(outputs_.distributions, name))
        add_distribution(folder);
    }
    for (const fs::path& folder :
         installed_any || !plan_.work.distributions.empty() ? Paths() : traces_.folders) {
      for (const char* pattern : {"CMakeFiles/cmake.check_cache", "*/CMakeFiles/cmake.check_cache",
                                  "*/*/CMakeFiles/cmake.check_cache"}) {
        for (const fs::path& file : expand(folder, pattern))
          outputs_.only_configured |= modified_at(file) >= traces_.started;
      }
      if (!outputs_.only_configured) add_folder(folder, 0);
    }
    outputs_.are_old = !outputs_.files.empty();
    return outputs_;
  }

 private:
  void add(const Output& output) {
    // setuptools leaves in `build` a copy of what it installs.
    if (gpucode::is_built_file(output.file) &&
        seen_.emplace(name_of(output.file), install::size_of(output.file)).second)
      outputs_.files.push_back(output);
  }

  void add_folder(const fs::path& folder, std::int64_t since, const std::string& distribution = {}) {
    Paths files = built_files_in(folder, since);
    std::stable_partition(files.begin(), files.end(),
                          [&](const fs::path& file) { return !is_within(file, folder / "build"); });
    for (const fs::path& file : files) {
      if (file.extension() != ".whl") {
        add({file, distribution});
      } else if (since != 0) {
        const fs::path unpacked = traces_.scratch / digest(file.string());
        install::unpack_archives({{.name = name_of(file), .file = file, .folder = unpacked}},
                                 plan_.switching.base);
        for (const fs::path& member : built_files_in(unpacked, 0)) add({member, "", file});
      }
    }
  }

  void add_distribution(const fs::path& folder) {
    const std::string name = distribution_named(name_of(folder));
    const auto is_it = [&](const python::Framework& framework) { return framework.pip_name() == name; };
    // What came along ready-made is no work of this build's, and would pass for its GPU code.
    const bool came_along = contains(read_or_empty(folder / "WHEEL"), "manylinux") &&
                            !is_file(folder / "direct_url.json") && !includes(plan_.work.distributions, name);
    if (name.starts_with("nvidia-") || std::ranges::any_of(python::known_frameworks(), is_it)) return;
    const Paths files =
        folder.extension() == ".egg" ? project_files(folder) : gpucode::files_of_distribution(folder);
    const bool is_all_unnamed = plan_.work.distributions.empty() && plan_.work.projects.empty();
    if (came_along && (!is_all_unnamed || !plan_.framework)) return;
    outputs_.distributions.push_back(name);
    for (const fs::path& file : files) {
      outputs_.has_cuda_sources |= file.extension() == ".cu";
      if (!is_one_of(file.extension().string(), {".py", ".pyc", ".h"}) &&
          (!came_along || plan_.framework->is_linked_by(file)))
        add({file, name});
    }
    if (const fs::path sources = editable_folder(folder); !sources.empty())
      add_folder(sources, traces_.started, name);
  }

  const Plan& plan_;
  const Traces& traces_;
  Outputs outputs_;
  std::set<std::pair<std::string, long long>> seen_;
};

}  // namespace

Paths built_files_in(const fs::path& folder, std::int64_t since) {
  Paths files = project_files(folder);
  std::erase_if(files, [&](const fs::path& file) {
    const bool may_be =
        is_one_of(file.extension().string(), {".o", ".a", ".whl", ".ptx", ".cubin", ".fatbin"}) ||
        contains(name_of(file), ".so") || is_program(file);
    return !may_be || is_link(file) || modified_at(file) < since ||
           (file.extension() != ".whl" && !gpucode::is_built_file(file));
  });
  return files;
}

Distributions installed_distributions(const std::optional<python::Python>& python) {
  Distributions installed;
  for (const fs::path& site : python ? python->site_folders : Paths()) {
    for (const std::string& name : list_names(site)) {
      if (is_one_of(fs::path(name).extension().string(), {".dist-info", ".egg-info", ".egg"}))
        installed[site / name] = modified_at(site / name);
    }
  }
  return installed;
}

fs::path editable_folder(const fs::path& distribution) {
  try {
    const ParsedJson origin = parse_json(read_file(distribution / "direct_url.json").value_or("{}"));
    const bool is_editable = member(member(origin, "dir_info"), "editable") == true;
    return is_editable ? unescape_bytes(after(text_in(origin, "url"), "file://")).value_or("") : "";
  } catch (const Error&) {
    return {};
  }
}

Outputs find_outputs(const Plan& plan, const Traces& traces) { return OutputSearch(plan, traces).run(); }

}  // namespace cudaenv::build
