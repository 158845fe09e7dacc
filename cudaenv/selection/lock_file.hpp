#pragma once

// `cudaenv.lock`. It arrives with untrusted repositories, so it holds plain names and hashes, and no URL.

#include <map>

#include "selection/choice.hpp"
#include "selection/recipe.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::selection {

using toolkit::Install;

inline constexpr const char* lock_name = "cudaenv.lock";

struct Lock {
  std::string request;  ///< The pin that it was made for.
  std::map<std::string, std::vector<Recipe>> platforms;
};

/// As NVIDIA's manifests spell it: `linux-x86_64`, `linux-sbsa` for Arm servers, `linux-aarch64` for Jetson.
std::string host_platform();

Lock parse_lock(std::string_view bytes);
std::string lock_text(const Lock& lock);

fs::path lock_beside(const fs::path& pin);
/// Nothing when there is no such file. Throws bad input that names it.
std::optional<Lock> read_lock(const fs::path& file);
void write_lock(const fs::path& file, const Lock& lock);

/// What the lock beside a choice's pin asks of this platform. Empty when there is none, and when it is
/// stale or damaged: `install` says so, and a prompt must not fail over it.
std::vector<Recipe> locked_recipes(const Choice& choice);

/// Whether a managed install has every package of a recipe. It costs one small read.
bool is_made_of(const Install& install, const Recipe& recipe);

}  // namespace cudaenv::selection
