#include "doctor/diagnosis.hpp"

#include "base/encoding.hpp"
#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

bool bears_out(const Finding& finding, const MessageFamily& family, bool takes_notes) {
  return includes(family.causes, finding.code) && !finding.incidental &&
         (finding.severity != note || (takes_notes && includes(family.notes, finding.code)));
}

std::string log_line(const LogMatch& match) {
  return fmt::format("line {} of the log: {}", match.line, printable(match.text));
}

/// The usual advice for a cause that the machine does not show.
Finding supposed(const LogMatch& match, const std::string& code, const Facts& facts) {
  const FindingKind& kind = kind_of(code);
  const Import* leader = facts.gpu_framework();
  const std::string request = leader != nullptr ? "auto" : "latest";
  Finding finding{code, note, kind.cause, {log_line(match)}, replace_all(kind.fix, "{request}", request)};
  if (!kind.use.empty()) finding.fix = switch_to(facts, Strings{replace_all(kind.use, "{request}", request)});

  const MessageFamily& family = *match.family;
  if (code != family.causes[0]) return finding;
  if (!family.fix.empty()) finding.fix = family.fix;
  finding.severity = family.weak ? warning : error;
  finding.message = replace_all(family.meaning, "{}", match.subject) + ". " + kind.cause;
  if (family.about.empty()) return finding;
  Strings owners;
  for (const KnownInstall& install : facts.installs) {
    if (install.has_library(match.subject) || includes(install.symbols, match.subject))
      owners.push_back(install.name);
  }
  finding.evidence.push_back(match.subject + " is in " +
                             (owners.empty() ? "no toolkit here" : join(owners, ", ")));
  if (family.about != "library") return finding;
  const bool tells_release = leader == nullptr || !release_with_soname(match.subject).empty();
  finding.fix = supply_libraries(facts, {match.subject}, tells_release ? Version() : leader->framework.cuda);
  return finding;
}

}  // namespace

Findings diagnose(const Facts& facts) {
  Reporter report;
  for (const Topic& topic : {driver_rules, variable_rules, choice_rules, contents_rules, compiler_rules,
                             architecture_rules, library_rules, import_rules, package_rules}) {
    for (const auto rule : topic.always) rule(facts, report);
    for (const auto rule : topic.with_nvcc) {
      if (facts.can_compile()) rule(facts, report);
    }
    for (const Import& one : facts.imports) {
      for (const auto rule : topic.for_each_framework) rule(facts, one, report);
    }
  }
  return ranked(std::move(report.findings));
}

Findings causes_of(const std::vector<LogMatch>& matches, const Facts& facts) {
  const Findings machine = diagnose(facts);
  Findings causes;
  const auto add = [&](Finding finding) {
    if (std::ranges::count(causes, finding.code, &Finding::code) == 0) causes.push_back(std::move(finding));
  };
  const auto add_shown = [&](const LogMatch& match) {
    // A note is too slight to overrule a more specific reading of the same line.
    const bool is_best_reading = &*std::ranges::find(matches, match.line, &LogMatch::line) == &match;
    for (std::size_t i = 0, root = 0; i < machine.size(); ++i) {
      if (machine[i].caused_by.empty()) root = i;
      if (!bears_out(machine[i], *match.family, is_best_reading)) continue;
      for (Finding shown : {machine[root], machine[i]}) {
        shown.severity = match.family->weak ? std::min(shown.severity, warning) : error;
        shown.evidence.insert(shown.evidence.begin(), log_line(match));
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
