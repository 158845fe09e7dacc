#include "build/work.hpp"

#include "base/error.hpp"
#include "build/packages.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::build {
namespace {

constexpr std::size_t most_sources_read = 2000;
constexpr std::size_t most_make_text = 1U << 22U;

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool imports_torch(std::string_view code) {
  return mentions_any(code, {"\nimport torch", "\nfrom torch", "cpp_extension"}) ||
         code.starts_with("import torch");
}

Use torch_in(const Project& project) {
  if (imports_torch(project.build_files)) return Use::yes;
  const bool is_python = project.system == Project::System::python;
  return mentions_any(project.build_files, {is_python ? "torch" : "find_package(Torch", "import torch"})
             ? Use::perhaps
             : Use::no;
}

bool takes_value(std::string_view option) {
  static const Strings options = words(
      "-r --requirement -c --constraint -i --index-url --extra-index-url --index --default-index -f "
      "--find-links -t "
      "--target -C --config-settings --config-setting -p --python -w --wheel-dir --prefix --root --src "
      "--no-binary "
      "--only-binary --cache-dir --trusted-host --upgrade-strategy --log --torch-backend --extra --group "
      "--global-option --build-option --reinstall-package --timeout --retries");
  return includes(options, option);
}

/// Reads the operands of `pip install` and its like.
void read_installer(Work& work, Strings::const_iterator word) {
  bool knows_all = true;
  Use torch = Use::no;
  for (; word != work.command.end(); ++word) {
    if (takes_value(*word) || word->starts_with('-')) {
      knows_all = knows_all && !starts_with_any(*word, {"-r", "--requirement"});
      if (takes_value(*word) && word + 1 != work.command.end()) ++word;
      continue;
    }
    const std::string path(before(*word, "["));
    if (is_folder(path) && (contains(path, "/") || path.starts_with('.'))) {
      torch = std::max(torch, torch_in(work.projects.emplace_back(Project::at(absolute_path(path)))));
      continue;
    }
    const PackageSwitches* known = switches_of(work.distributions.emplace_back(distribution_named(*word)));
    knows_all = knows_all && known != nullptr && known->uses_torch;
    if (known != nullptr && known->uses_torch == true) torch = Use::yes;
  }
  knows_all = knows_all && !(work.projects.empty() && work.distributions.empty());
  work.torch = knows_all ? torch : std::max(torch, Use::perhaps);
}

Error nothing_to_build(const fs::path& folder) {
  Strings inside;
  for (const char* pattern : {"*/setup.py", "*/*/setup.py", "*/*/*/setup.py"}) {
    for (const fs::path& file : expand(folder, pattern)) {
      if (contains(read_or_empty(file), "CUDAExtension"))
        inside.push_back("./" + file.parent_path().lexically_relative(folder).string());
    }
  }
  const std::string problem = "this folder has no setup.py, pyproject.toml, CMakeLists.txt or Makefile";
  if (!inside.empty()) {
    return bad_input(problem, fmt::format("`cudaenv build -- pip install {}` builds the extensions in it",
                                          dialect::command_line(inside)));
  }
  for (const fs::path& source : expand(folder, "*/*.cu")) {
    if (Project::at(source.parent_path()).system != Project::System::none)
      return bad_input(problem, fmt::format("go to {}, which has", name_of(source.parent_path())));
  }
  return bad_input(problem,
                   "go to one that has, or give the command, as in `cudaenv build -- pip install NAME`");
}

}  // namespace

Project Project::at(const fs::path& folder) {
  const std::string metadata = read_or_empty(folder / "pyproject.toml");
  const fs::path makefile = first_existing(folder, {"GNUmakefile", "makefile", "Makefile"});
  if (is_file(folder / "setup.py") || mentions_any(metadata, {"[build-system]", "[project]"}))
    return {folder, System::python, '\n' + read_or_empty(folder / "setup.py") + '\n' + metadata};
  if (is_file(folder / "CMakeLists.txt"))
    return {folder, System::cmake, read_or_empty(folder / "CMakeLists.txt")};
  std::string text = read_or_empty(makefile);
  for (const std::string& line : split(text, '\n')) {
    const Strings parts = words(line);
    if (parts.size() == 2 && is_one_of(parts[0], {"include", "-include"}) && text.size() < most_make_text)
      text += '\n' + read_or_empty(folder / parts[1]);
  }
  return {folder, makefile.empty() ? System::none : System::make, text};
}

Work Work::of(const Strings& command, const fs::path& folder) {
  Work work{.command = command};
  const std::string program = command.empty() ? "" : name_of(command[0]);
  const auto setup =
      std::ranges::find(command, "setup.py", [](const std::string& word) { return name_of(word); });
  const auto verb = std::ranges::find_first_of(command, Strings{"install", "wheel", "add"});
  if (command.empty() || setup != command.end()) {
    work.projects = {Project::at(command.empty() ? folder : absolute_path(*setup).parent_path())};
    if (command.empty() && work.projects[0].system == Project::System::none) throw nothing_to_build(folder);
    work.installs = work.projects[0].system == Project::System::python;
    work.torch = torch_in(work.projects[0]);
  } else if (is_one_of(program, {"make", "gmake", "cmake", "ninja", "nvcc"})) {
    work.projects = {Project::at(folder)};
    work.torch = std::min(torch_in(work.projects[0]), Use::perhaps);
  } else if (verb != command.end() &&
             (program.starts_with("pip") || program == "uv" || includes(command, "pip"))) {
    work.installs = true;
    read_installer(work, work.command.begin() + (verb - command.begin()) + 1);
  } else if (program.starts_with("python") && command.size() > 1 &&
             imports_torch(read_or_empty(command[1]))) {
    work.torch = Use::yes;
  }
  work.is_native = !work.installs && work.torch == Use::no;
  return work;
}

Use Work::needs_math_libraries() const {
  if (projects.empty() || !distributions.empty() || torch != Use::no) return Use::perhaps;
  Paths left;
  for (const Project& project : projects) {
    if (mentions_any(lower(project.build_files),
                     {"cublas", "cusparse", "cusolver", "curand", "cufft", "nvrtc"}))
      return Use::yes;
    left.push_back(project.folder);
  }
  for (std::size_t i = 0; i < left.size() && i < most_sources_read; ++i) {
    const std::string name = name_of(left[i]);
    if (i < projects.size() ||
        (is_folder(left[i]) && !is_link(left[i]) && !starts_with_any(name, {".", "build"}))) {
      for (const std::string& inside : list_names(left[i])) left.push_back(left[i] / inside);
    } else if (is_one_of(left[i].extension().string(), {".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp"})) {
      for (const std::string& line : split(read_or_empty(left[i], 16384), '\n')) {
        const std::string_view header = trim(after(line, "#include"), " \t<\"");
        if (starts_with_any(header, {"cublas", "cusparse", "cusolver", "curand", "cufft", "nvrtc", "nvml.h",
                                     "nvToolsExt", "nvtx3/"}))
          return Use::yes;
      }
    }
  }
  return left.size() > most_sources_read ? Use::perhaps : Use::no;
}

}  // namespace cudaenv::build
