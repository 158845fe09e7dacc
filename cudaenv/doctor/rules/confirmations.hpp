#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"
#include "doctor/log_reader.hpp"

namespace cudaenv::doctor {

/// Whether the log speaks of what `doctor` found.
bool bears_out(const Finding& finding, const LogMatch& match, const Facts& facts);

}  // namespace cudaenv::doctor
