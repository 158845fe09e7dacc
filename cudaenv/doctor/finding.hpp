#pragma once

#include "doctor/remedy.hpp"

namespace cudaenv::doctor {

enum class Severity { error, warning, note };
std::string_view to_string(Severity severity);

struct Finding {
  std::string code;  ///< From findings.toml.
  Severity severity = Severity::error;
  std::string message;
  Strings evidence;
  std::string fix;          ///< A command that cures it, or empty.
  Strings leads_to;         ///< The codes of findings that this one would account for.
  bool incidental = false;  ///< Worth mending, but behind no error message.
  std::string caused_by;    ///< The code of the finding that it is folded under.
  std::string next;         ///< A command that finds out more.
  Remedy remedy;            ///< What `fix` says.
  Strings subjects;         ///< The libraries or variables that it is about, by which a log speaks of it.
  std::string looks_like;   ///< The code of another fault, whose messages this one draws too.
};
using Findings = std::vector<Finding>;

/// One row of findings.toml.
struct FindingKind {
  std::string code;
  std::string cause;
  std::string next;
  bool is_guess = false;
};
const FindingKind& kind_of(const std::string& code);

/// Root causes first, the gravest and then the lowest in the stack, each followed by its consequences.
Findings ranked(Findings findings);
bool has_error(const Findings& findings);
/// Whether none of them says that anything fails, or would.
bool are_harmless(const Findings& findings);

}  // namespace cudaenv::doctor
