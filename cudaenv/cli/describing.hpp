#pragma once

// Installs and selections, as text and as JSON.

#include "cli/switch_plan.hpp"

namespace cudaenv {

/// `CUDA 12.4 (conda, ~/miniforge3/envs/ai)`
std::string headline(const Install& install, const Places& places);

Value json_of(const Install& install);
Value json_of(const std::optional<Selection>& selection);
Value json_of(const std::vector<Framework>& frameworks);

/// `fits torch`, `same major as jax`, or empty.
std::string fit_of(const Install& toolkit, const std::vector<Framework>& frameworks);

/// Why `auto` chose it, where its add-ons come from, and what the activation decided.
Strings notes_on(const SwitchPlan& plan, const Places& places);
/// Tells of a loaded module whose toolkit the selection goes ahead of.
Strings module_warnings(const SwitchPlan& plan);

/// The table of `list`, `scan` and `add`.
void print_installs(const Context& context, const std::vector<Install>& installs,
                    const std::string& selected = {}, const std::vector<Framework>& frameworks = {});
/// `toolkits` and `addons`, as in `list --json`.
Value json_of(const std::vector<Install>& installs, const std::vector<Framework>& frameworks = {});

}  // namespace cudaenv
