#pragma once

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"
#include "doctor/log_reader.hpp"

namespace cudaenv::doctor {

/// What is wrong with the machine, ranked.
Findings diagnose(const Facts& facts);

/// The causes of the messages in a log: those that the machine bears out, then the rest, likeliest first.
Findings causes_of(const std::vector<LogMatch>& matches, const Facts& facts);
/// The same, after looking up which installs have the libraries and symbols that the log names.
Findings explain(std::vector<LogMatch> matches, Facts facts);

}  // namespace cudaenv::doctor
