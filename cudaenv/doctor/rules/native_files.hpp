#pragma once

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {

/// The one that installed a native file, or null.
const Package* package_with(const Facts& facts, const fs::path& file);
/// What a prebuilt package was made for, such as `torch 2.0.1`, if that is not the installed framework.
std::string companion_misfit(const Distribution& package, const Framework& framework);

}  // namespace cudaenv::doctor
