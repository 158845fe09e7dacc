#pragma once

#include "cli/context.hpp"
#include "probe/report.hpp"

namespace cudaenv::cli {

/// The rows of `verify`, `use` and `link`, with the driver's line.
void print_report(const Context& context, const probe::Report& report, const probe::Criteria& criteria);
/// The object of `verify --json`.
Value json_of(const Context& context, const probe::Report& report, bool ok, const Value& selected);
/// Where the toolkit, or the cuDNN that loaded, is not for the target GPUs.
Strings gpu_warnings(const Context& context, const probe::Report& report, const Version& release);

}  // namespace cudaenv::cli
