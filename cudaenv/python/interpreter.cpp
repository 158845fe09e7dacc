#include "python/interpreter.hpp"

#include "base/version.hpp"

namespace cudaenv::python {
namespace {

bool is_python_name(const std::string& name) {
  return name == "python" || (name.starts_with("python") && is_digit(name[6]) && !contains(name, "-"));
}

bool is_pyenv_shim(const fs::path& program) {
  return name_of(program.parent_path()) == "shims" &&
         is_folder(program.parent_path().parent_path() / "versions");
}

fs::path first_on_path(const Environment& environment, const std::string& name, bool skip_shims) {
  for (const fs::path& folder : environment.folders("PATH")) {
    if (is_program(folder / name) && !(skip_shims && is_pyenv_shim(folder / name))) return folder / name;
  }
  return {};
}

/// pyenv's own choice. A repository's `.python-version` can only pick among the installed versions.
fs::path behind_pyenv_shim(const fs::path& shim, const Environment& environment, Paths& settings) {
  const fs::path root = shim.parent_path().parent_path();
  Strings versions = split(environment.get("PYENV_VERSION"), ':');
  if (versions.empty()) {
    fs::path folder = working_folder();
    while (!folder.empty() && !is_file(folder / ".python-version"))
      folder = folder == "/" ? "" : folder.parent_path();
    settings.push_back(folder.empty() ? root / "version" : folder / ".python-version");
    versions = words(read_or_empty(settings.back(), 4096));
  }
  for (const std::string& version : versions) {
    if (version.starts_with('/') || contains(version, "..")) continue;
    std::string installed = version;
    if (!is_folder(root / "versions" / installed)) {
      const Strings matching = list_names(root / "versions", version + '.');
      if (matching.empty()) continue;
      installed =
          std::ranges::max(matching, {}, [](const std::string& name) { return Version::leading(name); });
    }
    if (fs::path program = root / "versions" / installed / "bin/python3"; is_program(program)) return program;
  }
  return first_on_path(environment, "python3", true);
}

/// `python3.11`, the name of the folder under `lib`.
std::string library_name(const fs::path& interpreter, const fs::path& prefix) {
  std::string real = name_of(real_path(interpreter));
  if (real.starts_with("python3.") && is_folder(prefix / "lib" / real)) return real;
  const Strings names = list_names(prefix / "lib", "python3.");
  if (names.empty()) return real;
  return std::ranges::max(names, {}, [](const std::string& name) { return Version::first_dotted(name); });
}

void add_base_folders(Paths& folders, const fs::path& prefix, const std::string& library,
                      const Environment& environment) {
  const Paths user_base = environment.folders(environment.has("PYTHONUSERBASE") ? "PYTHONUSERBASE" : "HOME");
  if (environment.get("PYTHONNOUSERSITE").empty() && !user_base.empty()) {
    folders.push_back(user_base[0] / (environment.has("PYTHONUSERBASE") ? "lib" : ".local/lib") / library /
                      "site-packages");
  }
  for (const std::string& pattern :
       words("local/lib/{}/dist-packages local/lib64/{}/site-packages local/lib/{}/site-packages "
             "lib64/{}/site-packages lib/{}/site-packages lib/python3/dist-packages")) {
    const fs::path folder = prefix / replace_all(pattern, "{}", library);
    if (is_folder(folder)) add_once(folders, real_path(folder));
  }
}

/// The folders that `*.pth` files add. Of the lines that are code, only `site.addsitedir('PATH')` is read.
void add_listed_folders(Paths& folders, const fs::path& site) {
  for (const fs::path& file : expand(site, "*.pth")) {
    for (const std::string& line : split(read_or_empty(file, 65536), '\n')) {
      const bool is_code = starts_with_any(line, {"import ", "import\t"});
      const fs::path listed =
          std::string(is_code ? trim(before(after(line, "addsitedir("), ")"), " '\"") : trim(line));
      if (listed.empty() || line.starts_with('#')) continue;
      const fs::path folder = real_path(listed.is_absolute() ? listed : site / listed);
      if (is_folder(folder)) add_once(folders, folder);
    }
  }
}

/// The interpreter that a script names, also in the form that pip writes for long paths.
fs::path interpreter_of_script(const fs::path& script, const Environment& environment) {
  const std::string text = read_or_empty(script, 4096);
  if (!text.starts_with("#!")) return {};
  const std::string_view launcher = after(text, "\n'''exec' ");
  if (!launcher.empty()) return std::string(trim(before(launcher, " \"$0\""), "\"'"));
  const Strings line = words(before(text.substr(2), "\n"));
  if (line.empty() || name_of(line[0]) != "env") return line.empty() ? "" : line[0];
  const auto named = std::ranges::find_if(line, is_python_name);
  return named == line.end() ? fs::path() : first_on_path(environment, *named, false);
}

}  // namespace

std::string assigned_in(const std::string& source, std::string_view name) {
  for (const std::string& line : split(source, '\n')) {
    if (line.starts_with(name) && trim(before(before(line, "="), ":")) == name)
      return std::string(trim(before(after(line, "="), " #"), " \t\r'\""));
  }
  return {};
}

std::optional<Python> python_at(const fs::path& path, const Environment& environment) {
  Python python{.interpreter = is_folder(path)
                                   ? first_existing(absolute_path(path), {"bin/python3", "bin/python"})
                                   : absolute_path(path)};
  if (is_pyenv_shim(python.interpreter))
    python.interpreter = behind_pyenv_shim(python.interpreter, environment, python.settings);
  if (path.empty() || !is_program(python.interpreter)) return std::nullopt;

  const fs::path base = real_path(python.interpreter).parent_path().parent_path();
  const fs::path outer = real_path(python.interpreter.parent_path().parent_path());
  const std::optional<std::string> venv = read_file(outer / "pyvenv.cfg");
  python.prefix = venv ? outer : base;
  const std::string library = library_name(python.interpreter, python.prefix);
  for (const fs::path& folder : environment.folders("PYTHONPATH")) {
    if (is_folder(folder)) add_once(python.site_folders, real_path(folder));
  }
  const std::size_t first_site = python.site_folders.size();
  if (venv) python.site_folders.push_back(outer / "lib" / library / "site-packages");
  if (!venv || lower(assigned_in(*venv, "include-system-site-packages")) == "true") {
    const fs::path home = venv ? fs::path(assigned_in(*venv, "home")).parent_path() : base;
    add_base_folders(python.site_folders, home.empty() ? base : home, library, environment);
  }
  for (std::size_t i = first_site, end = python.site_folders.size(); i < end; ++i)
    add_listed_folders(python.site_folders, fs::path(python.site_folders[i]));
  return python;
}

std::optional<Python> first_python(const Environment& environment) {
  return python_at(first_on_path(environment, "python3", false), environment);
}

std::optional<Python> python_of_command(const std::string& command, const Environment& environment) {
  const fs::path program = environment.find_typed_program(command);
  const bool direct = is_python_name(name_of(program)) || is_pyenv_shim(program);
  const fs::path interpreter = direct ? program : interpreter_of_script(program, environment);
  if (direct || is_python_name(name_of(interpreter))) {
    if (auto python = python_at(interpreter, environment)) return python;
  }
  return first_python(environment);
}

}  // namespace cudaenv::python
