#include "doctor/diagnosis.hpp"

#include "base/encoding.hpp"
#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

bool bears_out(const Finding& finding, const MessageFamily& family, bool takes_notes) {
  return includes(family.causes, finding.code) && !finding.incidental &&
         (finding.severity != Severity::note || (takes_notes && includes(family.notes, finding.code)));
}

std::string quoted(const LogMatch& match) {
  return fmt::format("line {} of the log: {}", match.line, printable(match.text));
}

/// The usual advice for a cause that the machine does not show.
Finding supposed(const LogMatch& match, const std::string& code, const Facts& facts) {
  const MessageFamily& family = *match.family;
  const FindingKind& kind = kind_of(code);
  Finding finding{code, Severity::note, kind.cause, {quoted(match)}, kind.fix};
  const bool is_likeliest = code == family.causes[0];
  if (is_likeliest && !family.fix.empty()) finding.fix = family.fix;
  const Import* leader = facts.gpu_framework();
  if (leader == nullptr) finding.fix = replace_all(finding.fix, " auto", " latest");
  if (finding.fix.starts_with("cudaenv use "))
    finding.fix = switch_to(facts, words(after(finding.fix, " use ")));
  if (!is_likeliest) return finding;
  finding.severity = family.weak ? Severity::warning : Severity::error;
  finding.message = fmt::format("{}. {}", replace_all(family.meaning, "{}", match.subject), kind.cause);
  if (family.about.empty()) return finding;
  const Strings owners = names_of(family.about == "library" ? facts.installs.with_library(match.subject)
                                                            : facts.installs.with_symbol(match.subject, ""));
  finding.evidence.push_back(
      fmt::format("{} is in {}", match.subject, owners.empty() ? "no toolkit here" : join(owners, ", ")));
  if (family.about != "library") return finding;
  const bool tells_release = leader == nullptr || !release_with_soname(match.subject).empty();
  finding.fix = supply_libraries(facts, {match.subject}, tells_release ? Version() : leader->framework.cuda);
  return finding;
}

}  // namespace

Findings diagnose(const Facts& facts) {
  Findings findings;
  for (const auto check :
       {check_driver, check_variables, check_toolkit_choice, check_toolkit_contents, check_compilers,
        check_architectures, check_libraries, check_imports, check_packages})
    check(facts, findings);
  std::ranges::for_each(findings, name_runfile_page);
  return ranked(std::move(findings));
}

Findings explain(const std::vector<LogMatch>& matches, const Facts& facts) {
  const Findings machine = diagnose(facts);
  Findings causes;
  const auto add = [&](Finding finding) {
    const bool is_new = std::ranges::find(causes, finding.code, &Finding::code) == causes.end();
    if (is_new) causes.push_back(std::move(finding));
  };
  const auto add_shown = [&](const LogMatch& match) {
    // A note is too slight to overrule a more specific reading of the same line.
    const bool is_best_reading = &*std::ranges::find(matches, match.line, &LogMatch::line) == &match;
    for (std::size_t i = 0, root = 0; i < machine.size(); ++i) {
      if (machine[i].caused_by.empty()) root = i;
      if (!bears_out(machine[i], *match.family, is_best_reading)) continue;
      for (Finding shown : {machine[root], machine[i]}) {
        shown.severity = match.family->weak ? std::min(shown.severity, Severity::warning) : Severity::error;
        shown.evidence.insert(shown.evidence.begin(), quoted(match));
        add(std::move(shown));
      }
    }
  };
  // What the machine says of a mere symptom does not outrank the usual cause of a failure.
  for (const bool weak : {false, true}) {
    for (const LogMatch& match : matches) {
      if (match.family->weak == weak) add_shown(match);
    }
    for (const LogMatch& match : matches) {
      if (match.family->weak == weak) add(supposed(match, match.family->causes[0], facts));
    }
  }
  for (const LogMatch& match : matches) {
    for (const std::string& code : match.family->causes) add(supposed(match, code, facts));
  }
  return causes;
}

}  // namespace cudaenv::doctor
