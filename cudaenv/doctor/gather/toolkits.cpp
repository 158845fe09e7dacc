// The toolkits that PATH, the variables and /usr/local/cuda lead to.

#include "doctor/gather/gather.hpp"
#include "probe/compiler_check.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {
namespace {

std::optional<Install> toolkit_owning(const fs::path& file, std::string_view place) {
  for (const Install& install : toolkit::read_installs_around(file)) {
    if (install.is_toolkit() && same_file(contents_of(install).find(place), file)) return install;
  }
  return std::nullopt;
}

/// The toolkit in a folder, or behind it when it is a view or has only a wrapper.
std::optional<Install> toolkit_at(const fs::path& home, const VerifyOptions& options) {
  if (!home.is_absolute() || !is_folder(home)) return std::nullopt;
  if (is_program(home / "bin/nvcc")) {
    if (auto toolkit = toolkit_owning(compiler_behind(home / "bin/nvcc", options), "bin/nvcc"))
      return toolkit;
  }
  if (is_file(home / toolkit::view_mark)) {
    for (const fs::path& cudart : expand(home, "lib/libcudart.so.*"))
      return toolkit_owning(real_path(cudart), "lib/" + name_of(cudart));
  }
  for (const Install& install : toolkit::read_installs(home)) {
    if (install.is_toolkit() && install.layout != toolkit::Layout::wheels) return install;
  }
  return std::nullopt;
}

std::vector<CompilerOnPath> compilers_on_path(const VerifyOptions& options) {
  std::vector<CompilerOnPath> found;
  for (const fs::path& folder : options.environment.folders("PATH")) {
    const fs::path nvcc = folder / "nvcc";
    const auto is_same = [&](const CompilerOnPath& other) { return same_file(other.path, nvcc); };
    // A shim would build its views if it were run; it follows the selection anyway.
    if (!is_program(nvcc) || is_file(folder / ".shim-for") || std::ranges::any_of(found, is_same)) continue;
    const bool stands_in = is_file(folder / ".stand-in");
    found.push_back({nvcc, stands_in ? toolkit_at(folder.parent_path(), options)
                                     : toolkit_owning(compiler_behind(nvcc, options), "bin/nvcc")});
  }
  return found;
}

bool holds_toolkit(const fs::path& folder) {
  return folder.is_absolute() &&
         (!first_existing(folder, {"bin/nvcc", "include/cuda_runtime.h", toolkit::view_mark}).empty() ||
          !expand(folder, "lib*/libcudart.so*").empty());
}

fs::path root_near(const std::string& value, const fs::path& home, const VerifyOptions& options) {
  for (const std::string& piece : split(value, ':')) {
    fs::path folder =
        piece.starts_with("~/") ? home.string() + piece.substr(1) : std::string(trim(piece, " \r\"'"));
    for (int up = 0; up < 3 && !folder.empty(); ++up, folder = folder.parent_path()) {
      if (holds_toolkit(folder) && toolkit_at(folder, options)) return folder;
    }
  }
  return {};
}

}  // namespace

void gather_toolkits(Facts& facts, const VerifyOptions& options) {
  const Environment& environment = facts.environment;
  facts.compilers = compilers_on_path(options);
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (!environment.get(name).empty()) facts.home_variable = name;
  }
  facts.home_toolkit = toolkit_at(environment.get(facts.home_variable), options);
  facts.link_toolkit = toolkit_at(link::default_link, options);
  facts.active_toolkit = toolkit_at(environment.get("CONDA_PREFIX"), options);
  if (facts.home_toolkit) {
    facts.toolkit = facts.home_toolkit;
    facts.toolkit_home = environment.get(facts.home_variable);
  } else if (!facts.compilers.empty()) {
    facts.toolkit = facts.compilers[0].toolkit;
    facts.toolkit_home = facts.compilers[0].path.parent_path().parent_path();
  } else if (facts.link_toolkit) {
    facts.toolkit = facts.link_toolkit;
    facts.toolkit_home = link::default_link;
  }
  for (const std::string& name :
       words("CUDA_HOME CUDA_PATH CUDA_ROOT CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT_DIR")) {
    const std::string& value = environment.get(name);
    if (value.empty() || (facts.home_toolkit && same_file(value, facts.toolkit_home)) || holds_toolkit(value))
      continue;
    facts.bad_homes.push_back({name, is_present(value), root_near(value, facts.places.home, options)});
  }
  const std::string& cudacxx = environment.get("CUDACXX");
  facts.has_bad_cudacxx = !cudacxx.empty() && environment.find_typed_program(cudacxx).empty() &&
                          environment.find_typed_program(std::string(before(cudacxx, " "))).empty();
  if (const fs::path ptxas = environment.find_program("ptxas"); !ptxas.empty()) {
    const bool is_toolkits = facts.toolkit && is_within(real_path(ptxas), facts.toolkit->root);
    if (!is_toolkits) facts.first_ptxas = {ptxas, toolkit::nvcc_file_version(ptxas).release()};
  }
  facts.link = link::LinkState::of(link::default_link);
  for (const char* path : {"/usr/bin", "/usr/local", link::default_link, "/usr/local/cuda/compat"})
    look_at(facts, path);
}

}  // namespace cudaenv::doctor
