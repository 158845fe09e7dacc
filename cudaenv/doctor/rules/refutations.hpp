#pragma once

#include "doctor/facts.hpp"

namespace cudaenv::doctor {

/// What on this machine rules out a cause that `diagnose` did not find; empty if nothing does.
std::string refutation_of(const std::string& code, const Facts& facts);

}  // namespace cudaenv::doctor
