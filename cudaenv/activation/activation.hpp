#pragma once

#include <optional>

#include "dialect/change.hpp"
#include "python/interpreter.hpp"
#include "registry/settings.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::activation {

using registry::Libs;

/// Everything that a switch to one selection needs, with its views built.
struct Activation {
  fs::path home;
  dialect::Exports exports;
  Strings notes;     ///< What it decided for the user.
  Strings warnings;  ///< What will not work.
  Paths watched;     ///< A change to any of these may change the switch.
};

/// `environment` has any earlier switch undone.
Activation prepare_activation(const toolkit::Combination& combination, const Environment& environment,
                              const Places& places, Libs libs, const std::optional<python::Python>& python);

}  // namespace cudaenv::activation
