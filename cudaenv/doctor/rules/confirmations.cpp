#include "doctor/rules/confirmations.hpp"

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

bool names_subject(const Finding& finding, const LogMatch& match) {
  return std::ranges::any_of(finding.subjects, [&](const std::string& own) {
    return own == match.library() || own == replace_all(lower(match.subject), "_", "-") ||
           (match.subject.ends_with(".so") && own.starts_with(match.subject));
  });
}

/// A lack of some headers accounts only for a message that names their library.
bool is_about_other_headers(const Finding& finding, const LogMatch& match) {
  return !finding.subjects.empty() && std::ranges::all_of(finding.subjects, [&](const std::string& own) {
    return own.ends_with(".h") && !contains(lower(match.text), lower(own.substr(0, own.find_first_of("_."))));
  });
}

}  // namespace

bool bears_out(const Finding& finding, const LogMatch& match, const Facts& facts) {
  const MessageFamily& family = *match.family;
  const bool is_here = facts.sign_of_elsewhere.empty();
  if (family.unseen) return is_here && family.may_mean(finding.code) && names_subject(finding, match);
  if (finding.severity == note && !is_here) return false;
  if (finding.code == "env-var-mistake")
    return !finding.incidental &&
           std::ranges::find_first_of(finding.subjects, family.variables) != finding.subjects.end();
  if (finding.severity == note ? !includes(family.notes, finding.code) : finding.incidental) return false;
  if (family.about == Subject::library) return names_subject(finding, match);
  const bool has_other_subject =
      family.about == Subject::none
          ? is_about_other_headers(finding, match)
          : family.about != Subject::symbol && !finding.subjects.empty() && !names_subject(finding, match);
  return !has_other_subject && (family.may_mean(finding.code) || family.may_mean(finding.looks_like));
}

}  // namespace cudaenv::doctor
