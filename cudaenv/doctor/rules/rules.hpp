#pragma once

// One file a topic. A rule may look at files, and never runs or changes anything.

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv::doctor {

void check_driver(const Facts& facts, Findings& findings);
void check_variables(const Facts& facts, Findings& findings);
void check_toolkit_choice(const Facts& facts, Findings& findings);
void check_toolkit_contents(const Facts& facts, Findings& findings);
void check_compilers(const Facts& facts, Findings& findings);
void check_architectures(const Facts& facts, Findings& findings);
void check_libraries(const Facts& facts, Findings& findings);
void check_imports(const Facts& facts, Findings& findings);
void check_packages(const Facts& facts, Findings& findings);

/// A fault that only a build would meet is a note until there is a sign of one.
inline Severity once_compiled(const Facts& facts, Severity severity) {
  return facts.sign_of_compiling.empty() ? Severity::note : severity;
}

}  // namespace cudaenv::doctor
