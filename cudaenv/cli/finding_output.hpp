#pragma once

// What `doctor` and `explain` share.

#include "cli/commands.hpp"
#include "doctor/diagnosis.hpp"

namespace cudaenv::cli {

using doctor::Finding, doctor::Findings, doctor::Severity;

/// The named GPUs. A damaged setting must not stop a diagnosis, so only a bad `--gpu` throws.
Gpus gpus_to_diagnose(const Command& command);

void print_finding(const Finding& finding);
Json json_of(const Findings& findings);

/// From the bottom up: a layer, what is there, and where.
std::vector<Row> stack_of(const doctor::Facts& facts);
Json json_of_stack(const doctor::Facts& facts);
/// For a bug report, with the home folder and the user's and the host's names hidden.
std::string markdown_of(const doctor::Facts& facts, const Findings& findings);

}  // namespace cudaenv::cli
