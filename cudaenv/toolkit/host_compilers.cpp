#include "toolkit/host_compilers.hpp"

#include "base/places.hpp"
#include "base/process.hpp"
#include "toolkit/discovery.hpp"

namespace cudaenv::toolkit {
namespace {

/// 11 for `g++-11` or `x86_64-linux-gnu-gcc-11`.
int version_in_name(const std::string& name) {
  const auto version = Version::parse(name.substr(name.rfind('-') + 1));
  return version ? (*version)[0] : 0;
}

/// gcc keeps its C++ compiler in `lib[exec]/gcc/TRIPLE/VERSION`.
std::vector<int> cxx_versions_in_prefix(const fs::path& real) {
  std::vector<int> versions;
  if (!read_or_empty(real, 4).starts_with("\177ELF")) return versions;
  for (const char* pattern : {"lib/gcc/*/*/cc1plus", "libexec/gcc/*/*/cc1plus", "lib64/gcc/*/*/cc1plus"}) {
    for (const fs::path& program : expand(real.parent_path().parent_path(), pattern))
      add_once(versions, Version::leading(name_of(program.parent_path()))[0]);
  }
  return versions;
}

fs::path sibling(const fs::path& path, std::initializer_list<std::pair<const char*, const char*>> renames) {
  const std::string name = name_of(path);
  for (const auto& [from, to] : renames) {
    const std::size_t at = name.rfind(from);
    if (at == std::string::npos) continue;
    const fs::path other =
        path.parent_path() / std::string(name).replace(at, std::string_view(from).size(), to);
    return is_program(other) ? other : path;
  }
  return path;
}

bool is_cxx_driver(std::string_view name) {
  if (name.ends_with("-conda-linux-gnu-g++")) return name.starts_with(host_processor());
  return is_one_of(name, {"g++", "clang++"}) ||
         (starts_with_any(name, {"g++-", "clang++-"}) && Version::parse(after(name, "++-")));
}

}  // namespace

std::string HostCompiler::describe() const {
  return fmt::format("{}{}", is_clang ? "clang " : "gcc ", version);
}

std::string HostCompiler::misfit(const Install& toolkit) const {
  if (!has_cxx) return fmt::format("{} has no cc1plus, since its g++ is not installed", describe());
  if (!too_new_for(toolkit)) return {};
  return fmt::format("{} is too new for CUDA {}, which takes up to {}", describe(), toolkit.release,
                     limit_in(toolkit));
}

fs::path HostCompiler::c_driver() const {
  return sibling(path, {{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "cc"}});
}

fs::path HostCompiler::cxx_driver() const {
  return sibling(path, {{"++", "++"}, {"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}});
}

std::optional<HostCompiler> identify_compiler(const std::string& value, const Environment& environment) {
  fs::path path = environment.find_program(is_folder(value) && contains(value, "/") ? value + "/gcc" : value);
  for (const std::string& word : words(value)) {
    if (path.empty() && !word.starts_with('-') && !word.ends_with("cache"))
      path = environment.find_program(word);
  }
  if (path.empty()) return std::nullopt;

  const fs::path real = real_path(path);
  const std::string name = name_of(real);
  HostCompiler compiler{.path = path, .is_clang = contains(name, "clang")};
  const bool is_gcc = !compiler.is_clang && (contains(name, "gcc") || contains(name, "g++"));
  if (is_gcc || compiler.is_clang) compiler.version = version_in_name(name);
  if (is_gcc) {
    const std::vector<int> versions = cxx_versions_in_prefix(real);
    if (compiler.version == 0 && versions.size() == 1) compiler.version = versions[0];
    if (includes(versions, compiler.version)) return compiler;
  } else if (compiler.version != 0) {
    return compiler;
  }

  const auto ask = [&](const Strings& command) {
    return run({.command = command,
                .environment = environment,
                .time_limit = std::chrono::seconds(3),
                .folder = "/"});
  };
  const Outcome macros = ask({path.string(), "-dM", "-E", "-x", "c++", "/dev/null"});
  compiler.has_cxx = macros.succeeded() || !contains(macros.err, "cc1plus");
  if (compiler.version != 0) return compiler;
  compiler.is_clang = contains(macros.out, "#define __clang_major__ ");
  const char* major = compiler.is_clang ? "#define __clang_major__ " : "#define __GNUC__ ";
  compiler.version = compiler.has_cxx ? Version::leading(after(macros.out, major))[0]
                                      : Version::leading(ask({path.string(), "-dumpversion"}).out)[0];
  return compiler.version == 0 ? std::nullopt : std::optional(compiler);
}

std::vector<HostCompiler> compilers_for(const Install& toolkit, const Environment& environment) {
  const Places places = Places::from(environment);
  Paths folders = expand(places.root, "compilers/*/bin");
  append(folders, expand(places.site, "compilers/*/bin"));
  append(folders, environment.folders("PATH"));
  append(folders, expand("/opt/rh", "*toolset-*/root/usr/bin"));
  if (toolkit.layout == Layout::conda) folders.push_back(toolkit.root / "bin");
  for (const fs::path& prefix : conda_prefixes(environment)) folders.push_back(prefix / "bin");

  std::vector<HostCompiler> fitting;
  Paths seen;
  for (const fs::path& folder : folders) {
    if (includes(seen, real_path(folder))) continue;
    seen.push_back(real_path(folder));
    for (const std::string& name : list_names(folder)) {
      // nvcc splits its flag variables at spaces, and passes them through a shell.
      if (!is_cxx_driver(name) || !is_plain_path(folder) ||
          folder.string().find_first_of(" '") != std::string::npos)
        continue;
      const auto compiler = identify_compiler((folder / name).string(), environment);
      if (compiler && compiler->limit_in(toolkit) != 0 && compiler->misfit(toolkit).empty())
        fitting.push_back(*compiler);
    }
  }
  // clang borrows the newest libstdc++ that it finds, which an old nvcc may not parse, so it comes last.
  std::ranges::stable_sort(fitting, {}, [](const HostCompiler& compiler) {
    return std::pair(compiler.is_clang, -compiler.version);
  });
  return fitting;
}

Version glibc_of_headers() {
  for (const std::string& line : split(read_or_empty("/usr/include/features.h"), '\n')) {
    const Strings parts = words(line);
    if (parts.size() == 3 && parts[1] == "__GLIBC_MINOR__") return Version::leading("2." + parts[2]);
  }
  return {};
}

std::optional<compat::GlibcBreak> glibc_clash(const Version& release, const fs::path& math_header) {
  for (const compat::GlibcBreak& clash : compat::glibc_breaks(release, glibc_of_headers())) {
    if (!contains(read_or_empty(math_header), clash.marker)) return clash;
  }
  return std::nullopt;
}

}  // namespace cudaenv::toolkit
