#include "cli/context.hpp"

#include <sys/stat.h>

#include "base/writing.hpp"
#include "registry/settings.hpp"

namespace cudaenv::cli {

std::optional<python::Python> Context::python(const Arguments& arguments) const {
  if (!arguments.has("python")) {
    return arguments.command.empty() ? python::first_python(environment)
                                     : python::python_of_command(arguments.command[0], environment);
  }
  const std::string named = arguments.get("python");
  std::optional<python::Python> found = python::python_at(
      is_folder(named) ? fs::path(named) : environment.find_typed_program(named), environment);
  if (!found)
    throw bad_input(fmt::format("there is no Python at {}", named),
                    "give an interpreter, or the folder of a venv or conda environment");
  return found;
}

compat::Gpus Context::named_gpus(const Arguments& arguments) const {
  return cudaenv::registry::named_gpus(arguments.get("gpu"), environment, places);
}

registry::Store Context::store_to_change(const Arguments& arguments) const {
  if (!arguments.has("site")) return registry::Store(places.required_root());
  ::umask(::umask(0) & 022U);  // Everyone must be able to read it, whatever the administrator's mask is.
  if (!can_write_in(places.site)) {
    throw Error(fmt::format("you may not change the site's state in {}", places.site),
                "run it with sudo, or leave out --site");
  }
  warn_if_closed(places.site);
  return registry::Store(places.site);
}

void Context::warn_if_closed(const fs::path& path) const {
  const fs::path real = real_path(path);
  for (fs::path at = real; at.has_relative_path(); at = at.parent_path()) {
    struct stat status {};
    if (::stat(at.c_str(), &status) != 0) continue;
    const mode_t needed = (at == real ? S_IROTH : 0U) | (S_ISDIR(status.st_mode) ? S_IXOTH : 0U);
    if ((status.st_mode & needed) == needed) continue;
    return console.warn(
        fmt::format("other users cannot read {}{}", path,
                    at == real ? "; check its mode" : fmt::format(", since {} is closed to them", at)));
  }
}

}  // namespace cudaenv::cli
