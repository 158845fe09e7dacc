#pragma once

#include "base/places.hpp"
#include "compat/gpus.hpp"

namespace cudaenv::registry {

/// What a switch does to LD_LIBRARY_PATH.
enum class Libs { automatic, toolkit, none };
std::string_view to_string(Libs libs);
/// Throws bad input that names `origin`.
Libs libs_named(const std::string& name, const std::string& origin);

/// config.toml: the user's keys over the site's.
struct Settings {
  Libs libs = Libs::automatic;
  Strings sources{"nvidia", "conda", "pip"};  ///< The order in which `install` tries them.
  std::string gpus;                           ///< As a list with commas.
  fs::path gpus_file;

  static Settings load(const Places& places);
};

/// The GPUs that the work is for, by the first of `--gpu`, CUDAENV_GPU and the setting. Empty when none says.
compat::Gpus named_gpus(const std::string& option, const Environment& environment, const Places& places);

}  // namespace cudaenv::registry
