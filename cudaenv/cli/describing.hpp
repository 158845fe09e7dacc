#pragma once

// Installs and selections, as text and as JSON.

#include "cli/switch_plan.hpp"

namespace cudaenv::cli {

/// `CUDA 12.4 (conda, ~/miniforge3/envs/ai)`
std::string headline(const toolkit::Install& install, const Places& places);

Value json_of(const toolkit::Install& install);
Value json_of(const std::optional<selection::Selection>& selection);
Value json_of(const std::vector<python::Framework>& frameworks);

/// `fits torch`, `same major as jax`, or empty.
std::string fit_of(const toolkit::Install& toolkit, const std::vector<python::Framework>& frameworks);

/// Why `auto` chose it, where its add-ons come from, and what the activation decided.
Strings notes_on(const SwitchPlan& plan, const Places& places);
/// Tells of a loaded module whose toolkit the selection goes ahead of.
Strings module_warnings(const SwitchPlan& plan);

/// The table of `list`, `scan` and `add`.
void print_installs(const Context& context, const std::vector<toolkit::Install>& installs,
                    const std::string& selected = {}, const std::vector<python::Framework>& frameworks = {});
/// `toolkits` and `addons`, as in `list --json`.
Value json_of(const std::vector<toolkit::Install>& installs,
              const std::vector<python::Framework>& frameworks = {});

}  // namespace cudaenv::cli
