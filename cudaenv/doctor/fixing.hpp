#pragma once

// Carries out remedies, for `doctor --fix`.

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv::doctor {

/// The errors and warnings whose remedies cudaenv can carry out itself, with each fix once.
Findings mendable(const Findings& findings);

/// The changes to start-up files, as the lines of a diff.
Strings diff_of(const Remedy& remedy, const Places& places);

struct Applied {
  Environment environment;  ///< As the remedy leaves it.
  Paths backups;
};
/// With `has_consent`, an install accepts its licences without asking. Throws when a command fails, and then
/// no start-up file has changed.
Applied apply(const Remedy& remedy, const Facts& facts, bool has_consent);

}  // namespace cudaenv::doctor
