#pragma once

// Findings and the stack, as text, JSON and Markdown.

#include "base/value.hpp"
#include "cli/context.hpp"
#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv::cli {

/// The named GPUs. A damaged setting must not stop a diagnosis, so only a bad `--gpu` throws.
compat::Gpus gpus_to_diagnose(const Context& context, const Arguments& arguments);

/// From the bottom up: a layer, what is there, and where.
std::vector<Row> stack_of(const doctor::Facts& facts);
void print_finding(const Console& console, const doctor::Finding& finding);
Value json_of(const doctor::Findings& findings);
/// For a bug report, with the home folder and the user's name hidden.
std::string markdown_of(const doctor::Facts& facts, const doctor::Findings& findings);

}  // namespace cudaenv::cli
