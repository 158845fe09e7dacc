#include "doctor/finding.hpp"

#include "base/embedded.hpp"
#include "base/toml.hpp"

namespace cudaenv::doctor {
namespace {

bool accounts_for(const Finding& cause, const Finding& effect) {
  return includes(cause.leads_to, effect.code) &&
         (cause.severity != Severity::note || effect.severity == Severity::note);
}

Severity gravest(const Findings& group) { return std::ranges::min(group, {}, &Finding::severity).severity; }

std::vector<FindingKind> read_kinds() {
  const toml::table table = parse_toml(embedded_file("cudaenv/doctor/findings.toml"));
  std::vector<FindingKind> kinds;
  for (const TomlNode row : items_of(table["finding"]))
    kinds.push_back(
        {text_of(row["code"]), text_of(row["cause"]), text_of(row["next"]), row["guess"].value_or(false)});
  return kinds;
}

}  // namespace

std::string_view to_string(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

const FindingKind& kind_of(const std::string& code) {
  static const std::vector<FindingKind> kinds = read_kinds();
  const auto kind = std::ranges::find(kinds, code, &FindingKind::code);
  if (kind == kinds.end()) throw std::logic_error("findings.toml has no " + code);
  return *kind;
}

Findings ranked(Findings findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.severity == Severity::note, &kind_of(finding.code), finding.severity);
  });
  std::vector<Findings> groups;
  for (Finding& finding : findings) {
    if (finding.fix.empty() && finding.next.empty()) finding.next = kind_of(finding.code).next;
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
  return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

bool are_harmless(const Findings& findings) {
  return std::ranges::all_of(findings, [](const Finding& finding) {
    return finding.severity == Severity::note && finding.incidental;
  });
}

}  // namespace cudaenv::doctor
