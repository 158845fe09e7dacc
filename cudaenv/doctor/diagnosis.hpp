#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"
#include "doctor/log_reader.hpp"

namespace cudaenv::doctor {

/// What is wrong with the machine, ranked.
Findings diagnose(const Facts& facts);

/// The causes of the messages in a log: those that the machine bears out, then the rest, likeliest first.
Findings explain(const std::vector<LogMatch>& matches, const Facts& facts);

}  // namespace cudaenv::doctor
