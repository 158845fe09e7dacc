#include "cli/context.hpp"

#include <sys/stat.h>

#include "base/writing.hpp"

namespace cudaenv {

std::optional<Python> Context::python(const Arguments& arguments) const {
  if (!arguments.has("python")) {
    return arguments.command.empty() ? first_python(environment)
                                     : python_of_command(arguments.command[0], environment);
  }
  const std::string named = arguments.get("python");
  std::optional<Python> found =
      python_at(is_folder(named) ? fs::path(named) : environment.find_program(named), environment);
  if (!found)
    throw bad_input(cat("there is no Python at ", named),
                    "give an interpreter, or the folder of a venv or conda environment");
  return found;
}

Store Context::store_to_change(const Arguments& arguments) const {
  if (!arguments.has("site")) return Store(places.required_root());
  ::umask(::umask(0) & 022U);  // Everyone must be able to read it, whatever the administrator's mask is.
  if (!can_write_in(places.site)) {
    throw Error(cat("you may not change the site's state in ", places.site),
                "run it with sudo, or leave out --site");
  }
  return Store(places.site);
}

}  // namespace cudaenv
