#include "doctor/finding.hpp"

#include <stdexcept>
#include <tuple>

#include "base/embedded.hpp"
#include "base/value.hpp"

namespace cudaenv::doctor {
namespace {

bool accounts_for(const Finding& cause, const Finding& effect) {
  return includes(cause.leads_to, effect.code) &&
         (cause.severity != Severity::note || effect.severity == Severity::note);
}

Severity gravest(const Findings& group) { return std::ranges::min(group, {}, &Finding::severity).severity; }

}  // namespace

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

const std::vector<FindingKind>& finding_kinds() {
  static const std::vector<FindingKind> kinds = [] {
    std::vector<FindingKind> rows;
    const Value table = parse_toml_value(embedded_file("cudaenv/doctor/findings.toml"));
    for (const Value& row : table["finding"].items())
      rows.push_back({row["code"].text(), row["cause"].text(), row["fix"].text()});
    return rows;
  }();
  return kinds;
}

const FindingKind& kind_of(const std::string& code) {
  const auto kind = std::ranges::find(finding_kinds(), code, &FindingKind::code);
  if (kind == finding_kinds().end()) throw std::logic_error("findings.toml has no " + code);
  return *kind;
}

Findings ranked(Findings findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.severity == Severity::note, &kind_of(finding.code), finding.severity);
  });
  std::vector<Findings> groups;
  for (Finding& finding : findings) {
    if (finding.fix.empty()) finding.fix = kind_of(finding.code).fix;
    const auto has_cause = [&](const Findings& group) {
      return std::ranges::any_of(group, [&](const Finding& cause) { return accounts_for(cause, finding); });
    };
    // Of two possible causes, the one with the same fix is the true one.
    auto group = std::ranges::find_if(
        groups, [&](const Findings& one) { return has_cause(one) && one[0].fix == finding.fix; });
    if (group == groups.end()) group = std::ranges::find_if(groups, has_cause);
    if (group != groups.end()) finding.caused_by = group->front().code;
    (group == groups.end() ? groups.emplace_back() : *group).push_back(std::move(finding));
  }
  // That a build machine has no driver is the least news of all.
  std::ranges::stable_sort(groups, {}, [](const Findings& group) {
    return std::pair(gravest(group),
                     group[0].severity == Severity::note && group[0].code == "driver-not-usable");
  });
  Findings all;
  for (const Findings& group : groups) append(all, group);
  return all;
}

bool has_error(const Findings& findings) {
  return std::ranges::find(findings, Severity::error, &Finding::severity) != findings.end();
}

}  // namespace cudaenv::doctor
