#include "activation/stale_builds.hpp"

#include "base/places.hpp"
#include "python/frameworks.hpp"
#include "toolkit/discovery.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::activation {
namespace {

bool is_other_compiler(const fs::path& compiler, const toolkit::Install& toolkit) {
  const fs::path folder = compiler.parent_path();
  if (!compiler.is_absolute() || is_file(folder / ".shim-for")) return false;  // These follow the selection.
  if (is_file(folder / ".stand-in")) return toolkit.has("nvcc");
  return !same_file(toolkit::nvcc_behind(compiler), toolkit::contents_of(toolkit).find("bin/nvcc"));
}

Paths cmake_caches(const fs::path& project) {
  Paths caches;
  for (const char* pattern :
       {"CMakeCache.txt", "*/CMakeCache.txt", "build/*/CMakeCache.txt", "out/build/*/CMakeCache.txt"})
    append(caches, expand(project, pattern));
  return caches;
}

Strings clear_command(const fs::path& cache) {
  return {"rm", "-rf", cache.string(), (cache.parent_path() / "CMakeFiles").string()};
}

Paths cached_compilers(std::string_view cache) {
  Paths compilers;
  for (const char* key :
       {"\nCMAKE_CUDA_COMPILER:", "\nCUDAToolkit_NVCC_EXECUTABLE:", "\nCUDA_NVCC_EXECUTABLE:"}) {
    const fs::path compiler = std::string(trim(after(before(after(cache, key), "\n"), "=")));
    if (name_of(compiler) == "nvcc") compilers.push_back(compiler);
  }
  return compilers;
}

/// CMake writes that file when it generates a build, whatever the generator.
bool was_generated(const fs::path& cache) { return is_file(cache.parent_path() / "cmake_install.cmake"); }

void check_cmake_cache(std::vector<StaleBuild>& stale, const fs::path& cache,
                       const toolkit::Install& toolkit) {
  const std::string text = read_or_empty(cache);
  const fs::path files = cache.parent_path() / "CMakeFiles";
  const Strings remedy = clear_command(cache);
  // A run that found no nvcc also leaves an empty list of architectures, which fails every later run.
  const bool found_none = contains(text, "=CMAKE_CUDA_COMPILER-NOTFOUND\n") ||
                          contains(text, "\n//CUDA architectures\nCMAKE_CUDA_ARCHITECTURES:STRING=\n");
  if (found_none && toolkit.has("nvcc")) return stale.push_back({cache, "no nvcc", remedy});
  for (const fs::path& compiler : cached_compilers(text)) {
    // The path may be a link or a shim that has moved on since.
    const bool other_release =
        std::ranges::any_of(expand(files, "*/CMakeCUDACompiler.cmake"), [&](const fs::path& file) {
          return !Version::leading(after(read_or_empty(file), "CMAKE_CUDA_COMPILER_VERSION \""))
                      .agrees_with(toolkit.release);
        });
    if (other_release || is_other_compiler(compiler, toolkit))
      return stale.push_back({cache, compiler, remedy});
  }
}

Paths torch_build_files(const Environment& environment, const std::optional<python::Python>& python) {
  if (const Paths chosen = environment.folders("TORCH_EXTENSIONS_DIR"); !chosen.empty())
    return expand(chosen[0], "*/build.ninja");
  const Paths xdg = environment.folders("XDG_CACHE_HOME");
  const fs::path cache =
      (xdg.empty() ? Places::from(environment).home / ".cache" : xdg[0]) / "torch_extensions";
  if (!cache.is_absolute() || !is_folder(cache)) return {};
  std::string tag = "*";  // The caches of other torch builds are none of this environment's business.
  for (const python::Framework& framework :
       python ? python::frameworks_of(*python) : std::vector<python::Framework>()) {
    if (framework.name == "torch") tag = fmt::format("{}{}", framework.cuda[0], framework.cuda[1]);
  }
  return expand(cache, fmt::format("py*_cu{}/*/build.ninja", tag));
}

}  // namespace

std::vector<StaleBuild> stale_builds(const toolkit::Install& toolkit, const fs::path& project,
                                     const Environment& environment,
                                     const std::optional<python::Python>& python) {
  std::vector<StaleBuild> stale;
  for (const fs::path& cache : cmake_caches(project)) check_cmake_cache(stale, cache, toolkit);
  for (const fs::path& file : torch_build_files(environment, python)) {
    const fs::path compiler = std::string(trim(before(after(read_or_empty(file), "\nnvcc = "), "\n")));
    if (is_other_compiler(compiler, toolkit))
      stale.push_back({file, compiler, {"rm", "-rf", file.parent_path().string()}});
  }
  return stale;
}

std::vector<StaleBuild> failed_cmake_runs(const fs::path& project) {
  std::vector<StaleBuild> failed;
  for (const fs::path& cache : cmake_caches(project)) {
    if (!was_generated(cache) && contains(read_or_empty(cache), "CUDA"))
      failed.push_back({.file = cache, .remedy = clear_command(cache)});
  }
  return failed;
}

std::vector<Strings> commands_to_reconfigure(const fs::path& project, const toolkit::Install& toolkit) {
  const auto is_its_own = [&](const fs::path& compiler) {
    const bool is_of_build = is_file(compiler.parent_path().parent_path() / toolkit::compile_plan_mark);
    return !is_of_build && !is_other_compiler(compiler, toolkit);
  };
  Paths caches = cmake_caches(project);
  std::erase_if(caches, [&](const fs::path& cache) {
    return !was_generated(cache) || std::ranges::none_of(cached_compilers(read_or_empty(cache)), is_its_own);
  });
  if (caches.size() != 1) return {};
  const fs::path folder = caches[0].parent_path();
  std::vector<Strings> commands;
  for (const fs::path& file : expand(folder / "CMakeFiles", "*/CMakeCUDACompiler.cmake"))
    commands.push_back({"rm", file.string()});
  commands.push_back({"cmake", "-UCMAKE_CUDA_*COMPILER", "-UCUDA*_EXECUTABLE", "-UCUDA*_DIR",
                      "-UCUDA*_LIBRARY", "-UCUDA*_INCLUDE", "-UCUDA_CUDART", "-UCUDAToolkit_*",
                      folder.string()});
  return commands;
}

}  // namespace cudaenv::activation
