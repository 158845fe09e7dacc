#include "cli/command.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "activation/switching.hpp"
#include "base/encoding.hpp"
#include "base/writing.hpp"
#include "install/downloads.hpp"

namespace cudaenv::cli {
namespace {

std::string checked_mirror(std::string mirror) {
  if (mirror.empty()) return mirror;
  if (starts_with_any(mirror, {"http://", "https://"}))
    return mirror.substr(0, mirror.find_last_not_of('/') + 1);
  if (mirror.starts_with("file://")) mirror = unescape_bytes(mirror.substr(7)).value_or(mirror.substr(7));
  if (is_folder(mirror)) return absolute_path(mirror).string();
  throw bad_input(
      "the mirror " + install::without_password(mirror) + " is neither an http(s) URL nor a folder",
      "give the place that holds cuda/redist");
}

template <typename Enum>
void accept_only(CLI::Option* option, std::initializer_list<Enum> values) {
  CLI::TransformPairs<Enum> named;
  Strings names;
  for (const Enum value : values) named.emplace_back(names.emplace_back(to_string(value)), value);
  // The last transform runs first.
  option->transform(CLI::Transformer(named))->transform(CLI::IsMember(names))->option_text(join(names, "|"));
}

}  // namespace

void request_operand(CLI::App& app, Command& command) {
  app.add_option("REQUEST", command.request, "the toolkit, and any add-ons");
}

void libs_option(CLI::App& app, Command& command) {
  accept_only(app.add_option("--libs", command.libs, "what goes first on LD_LIBRARY_PATH"),
              {Libs::automatic, Libs::toolkit, Libs::none});
}

void python_option(CLI::App& app, Command& command) {
  app.add_option("--python", command.python_path,
                 "this interpreter or environment, not the first python3 on PATH")
      ->option_text("PATH");
}

void gpu_option(CLI::App& app, Command& command) {
  app.add_option("--gpu", command.gpus, "the GPUs that the work is for, such as 8.6 or a100")
      ->option_text("GPU,...")
      ->allow_extra_args(false);
}

void site_flag(CLI::App& app, Command& command) {
  app.add_flag("--site", command.site, "for everyone: the state under CUDAENV_SITE");
}

void json_flag(CLI::App& app, Command& command) {
  app.add_flag("--json", command.json, "print one JSON object");
}

void from_option(CLI::App& app, Command& command) {
  const Strings all = registry::Settings().sources;
  app.add_option("--from", command.source, "only this source")
      ->check(CLI::IsMember(all))
      ->option_text(join(all, "|"));
}

void mirror_option(CLI::App& app, Command& command) {
  app.add_option("--mirror", command.mirror, "a server or folder in place of NVIDIA's")->option_text("URL");
}

void profile_option(CLI::App& app, Command& command) {
  using enum selection::Profile;
  accept_only(
      app.add_option("--profile", command.profile, "nvcc and cudart; the math libraries too; the tools too"),
      {minimal, usual, full});
}

std::optional<Python> Command::python() const {
  if (python_path.empty())
    return program.empty() ? python::first_python(environment)
                           : python::python_of_command(program[0], environment);
  const fs::path path = is_folder(python_path) ? python_path : environment.find_typed_program(python_path);
  if (auto found = python::python_at(path, environment)) return found;
  throw bad_input("there is no Python at " + python_path,
                  "give an interpreter, or the folder of a venv or conda environment");
}

Store Command::store_to_change() const {
  if (!site) return Store(places.required_root());
  ::umask(::umask(0) & 022U);  // Everyone must be able to read it, whatever the administrator's mask is.
  if (!can_write_in(places.site))
    throw Error("you may not change the site's state in " + places.site.string(),
                "run it with sudo, or leave out --site");
  warn_if_closed(places.site);
  return Store(places.site);
}

std::vector<Merged> Command::record(const std::vector<Install>& found) {
  const fs::path state = store_to_change().folder();
  if (!site) return registry.record(found);
  std::vector<Merged> results = registry::Registry(Places{.root = state}).record(found);
  for (Merged& result : results) result.install.from_site = true;
  return results;
}

InstallContext Command::install_context(const fs::path& state) const {
  const Gpus named = named_gpus();
  const Environment undone = activation::undo_switch(environment);
  const machine::DriverFacts driver = ask_driver(undone, machine::DriverQuestion::devices);
  return {.environment = undone,
          .places = places,
          .state = state,
          .mirror = checked_mirror(mirror.empty() ? undone.get("CUDAENV_MIRROR") : mirror),
          .driver = driver,
          .gpus = named.empty() ? gpus_of_machine(driver) : named,
          .on_terminal = ::isatty(STDERR_FILENO) != 0,
          .say = say};
}

Descriptor open_input(const std::string& name) {
  return Descriptor(name == "-" ? ::dup(STDIN_FILENO)
                                : ::open(name.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC));
}

void warn_if_closed(const fs::path& path) {
  const fs::path real = real_path(path);
  for (fs::path at = real; at.has_relative_path(); at = at.parent_path()) {
    struct stat status {};
    if (::stat(at.c_str(), &status) != 0) continue;
    const mode_t needed = (at == real ? S_IROTH : 0U) | (S_ISDIR(status.st_mode) ? S_IXOTH : 0U);
    if ((status.st_mode & needed) == needed) continue;
    return at == real ? warn("other users cannot read {}; check its mode", path)
                      : warn("other users cannot read {}, since {} is closed to them", path, at);
  }
}

}  // namespace cudaenv::cli
