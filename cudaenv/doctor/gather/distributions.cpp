// Python's distributions, and which of their native files have to do with CUDA.

#include "base/json.hpp"
#include "doctor/gather/gather.hpp"
#include "doctor/remedies/remedies.hpp"
#include "gpucode/reading.hpp"
#include "python/package_needs.hpp"

namespace cudaenv::doctor {
namespace {

std::string normal_name(std::string_view name) {
  return replace_all(replace_all(lower(name), "_", "-"), ".", "-");
}

std::string family_of(const std::string& name) {
  const std::string stem = name.substr(0, name.rfind('-'));
  const std::string suffix = name.substr(stem.size());
  const bool is_variant = is_one_of(suffix, {"-gpu", "-cpu", "-openvino"});
  return is_variant || starts_with_any(suffix, {"-cu1", "-cuda1", "-cuda9"}) ? stem : name;
}

/// Of markers without spaces or quotes. Those on Python's version are taken to hold.
bool holds_on_this_platform(const std::string& markers) {
  const bool is_for_other_system =
      (contains(markers, "==win") || contains(markers, "==darwin")) && !contains(markers, "==linux");
  return !is_for_other_system && !contains(markers, "!=linux") &&
         (!contains(markers, "machine==") || contains(markers, "==" + host_processor()));
}

std::vector<Dependency> dependencies_in(const std::string& metadata) {
  std::vector<Dependency> dependencies;
  for (std::string line : split(before(metadata, "\n\n"), '\n')) {
    if (!line.starts_with("Requires-Dist:")) continue;
    std::erase_if(line, [](char c) { return contains(" ()'\"\r", {&c, 1}); });
    const std::string text(before(after(line, ":"), ";"));
    const std::string markers = lower(after(line, ";"));
    // One that names an address is left out, so that no fix downloads from there.
    if (text.empty() || !is_letter(text[0]) || contains(text, "@") || !holds_on_this_platform(markers))
      continue;
    dependencies.push_back({normal_name(text.substr(0, text.find_first_of("[<=>!~"))), text,
                            std::string(after(markers, "extra=="))});
  }
  return dependencies;
}

void read_source(Distribution& package) {
  const Json origin = Json::parse(read_or_empty(package.folder / "direct_url.json"), nullptr, false);
  const auto text_at = [&](const char* pointer) {
    const Json::json_pointer place(pointer);
    return origin.contains(place) && origin[place].is_string() ? origin[place].get<std::string>() : "";
  };
  const std::string url = text_at("/url");
  if (url.ends_with(".whl")) {
    package.is_published = true;
  } else if (url.starts_with("file:///") && is_present(std::string(after(url, "file://")))) {
    package.source = after(url, "file://");
    package.is_editable = origin.contains(Json::json_pointer("/dir_info/editable"));
  } else if (text_at("/vcs_info/vcs") == "git") {
    const std::string folder = text_at("/subdirectory");
    package.source = fmt::format("git+{}@{}{}", url, text_at("/vcs_info/commit_id"),
                                 folder.empty() ? "" : "#subdirectory=" + folder);
  } else {
    package.other_origin = url;
  }
}

void read_metadata(Distribution& package, const std::vector<Framework>& frameworks) {
  package.dependencies = dependencies_in(read_or_empty(package.folder / "METADATA"));
  const auto is_pinned = [&](const Framework& framework) {
    return !framework_pin(package, framework).empty();
  };
  package.is_published = contains(read_or_empty(package.folder / "WHEEL"), "manylinux") ||
                         contains(read_or_empty(package.folder / "INSTALLER"), "conda") ||
                         contains(package.version, "+") || std::ranges::any_of(frameworks, is_pinned);
  read_source(package);
}

std::optional<NativeFile> native_file_at(const Facts& facts, const fs::path& path,
                                         const std::vector<Framework>& frameworks) {
  if (is_gpu_library(name_of(path))) return std::nullopt;
  const loader::MappedFile mapped(path);
  const loader::Elf elf(mapped.bytes());
  NativeFile file{
      .path = path, .is_module = !name_of(path).starts_with("lib"), .uses_gpu = holds_gpu_code(elf)};
  if (file.uses_gpu && !facts.gpus.empty()) {
    try {
      file.gpu_code = gpucode::gpu_code_of(path).value_or(gpucode::GpuCode());
    } catch (const Error&) {  // `inspect` tells of damage.
      file.gpu_code = {};
    }
  }
  for (const std::string& needed : elf.linkage().needed) {
    file.uses_gpu =
        file.uses_gpu || is_gpu_library(needed) || is_driver_library(needed) || contains(needed, "_cuda");
    for (const Framework& framework : frameworks) {
      const auto is_its = [&](const std::string& start) { return needed.starts_with(start); };
      if (std::ranges::any_of(framework.linked_libraries, is_its)) file.framework = framework.name;
    }
  }
  return file.uses_gpu || !file.framework.empty() ? std::optional(file) : std::nullopt;
}

void add_package(Facts& facts, Distribution owner, const Paths& paths,
                 const std::vector<Framework>& frameworks) {
  std::vector<NativeFile> files;
  for (const fs::path& path : paths) {
    if (auto file = native_file_at(facts, path, frameworks)) files.push_back(std::move(*file));
  }
  if (files.empty()) return;
  if (!owner.folder.empty()) read_metadata(owner, frameworks);
  facts.packages.push_back({std::move(owner), std::move(files)});
}

/// Each framework's own rules know how it loads its files, its plug-ins' among them.
bool is_part_of(const Distribution& package, const Framework& framework) {
  return package.family == framework.pip_name() || package.name.starts_with(framework.name + "-cuda") ||
         (!package.libraries.empty() &&
          is_one_of(before(package.libraries[0], "/"), {framework.name, framework.name + "lib"}));
}

/// What was copied into place or built there has no record of its files.
void add_unrecorded(Facts& facts, const fs::path& site, const std::set<std::string>& recorded,
                    const std::vector<Framework>& frameworks) {
  for (const std::string& name : list_names(site)) {
    if (recorded.contains(name) || name == "nvidia" ||
        std::ranges::count(frameworks, name, &Framework::name) > 0)
      continue;
    Paths paths;
    if (toolkit::is_shared_library(name)) paths = {site / name};
    if (!contains(name, ".")) paths = expand(site / name, "*.so");
    if (!contains(name, ".")) append(paths, expand(site / name, "lib*/*.so*"));
    const std::string own = normal_name(before(name, "."));
    add_package(facts, facts.distribution(own) != nullptr ? *facts.distribution(own) : Distribution{own},
                paths, frameworks);
  }
}

}  // namespace

const Distribution* Facts::distribution(std::string_view name) const {
  const auto found = std::ranges::find(distributions, name, &Distribution::name);
  return found == distributions.end() ? nullptr : &*found;
}

const Distribution* Facts::distribution_of(const Framework& framework) const {
  const auto found = std::ranges::find(distributions, framework.pip_name(), &Distribution::family);
  return found == distributions.end() ? nullptr : &*found;
}

void gather_installer(Facts& facts) {
  for (const std::string& name : words("uv mamba micromamba conda apt-get dnf srun")) {
    if (!facts.environment.find_program(name).empty()) facts.programs.push_back(name);
  }
  if (!facts.python) return;
  const Paths& sites = facts.python->site_folders;
  facts.python_is_condas = is_folder(facts.python->prefix / "conda-meta");
  facts.python_version = Version::first_dotted(name_of(real_path(facts.python->interpreter))).release();
  if (std::ranges::none_of(sites, [](const fs::path& site) { return is_folder(site / "pip"); }))
    facts.installer = includes(facts.programs, "uv") ? Installer::uv : Installer::none;
}

void gather_distributions(Facts& facts, const std::vector<Framework>& frameworks) {
  for (const fs::path& site : facts.python->site_folders) {
    std::set<std::string> recorded;
    for (const fs::path& folder : expand(site, "*.dist-info")) {
      const std::string name = normal_name(before(name_of(folder), "-"));
      Distribution& package = facts.distributions.emplace_back(
          Distribution{name, python::version_of_dist_info(folder), folder, family_of(name),
                       python::libraries_in_record(folder)});
      Paths paths;
      for (const std::string& library : package.libraries) {
        if (name.starts_with("nvidia-") && !is_present(site / library))
          package.gone.push_back(name_of(library));
        recorded.emplace(before(library, "/"));
        paths.push_back(site / library);
      }
      if (std::ranges::any_of(frameworks, [&](const Framework& one) { return is_part_of(package, one); })) {
        read_metadata(package, frameworks);
      } else if (!name.starts_with("nvidia-")) {
        add_package(facts, package, paths, frameworks);
      }
    }
    add_unrecorded(facts, site, recorded, frameworks);
  }
}

}  // namespace cudaenv::doctor
