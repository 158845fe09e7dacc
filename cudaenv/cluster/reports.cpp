#include "cluster/reports.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace cudaenv::cluster {
namespace {

/// The length of the JSON object that starts `text`, or all of it when the object never closes.
std::size_t object_length(std::string_view text) {
  int depth = 0;
  bool in_text = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_text && c == '\\') {
      ++at;
    } else if (c == '"') {
      in_text = !in_text;
    } else if (!in_text && c == '{') {
      ++depth;
    } else if (!in_text && c == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

std::string joined(const ParsedJson& table, std::initializer_list<const char*> keys) {
  Strings parts;
  for (const char* key : keys) {
    if (!text_in(table, key).empty()) parts.push_back(text_in(table, key));
  }
  return parts.empty() ? "none" : join(parts, " ");
}

/// Without the GPUs' names or the message, since a job may well span several models.
std::string gpu_state(const ParsedJson& driver) {
  return joined(driver, {"status", "failure"}) +
         (member(driver, "error").is_null() ? "" : fmt::format(" (error {})", number_in(driver, "error")));
}

TaskReport report_from(const ParsedJson& json, const std::string& source, bool with_paths) {
  if (!member(json, "components").is_object()) throw bad_input("it has no components");
  if (number_in(json, "schema") != 1) throw bad_input("it has no \"schema\": 1");
  TaskReport report{.host = text_in(json, "host"), .source = source, .ok = member(json, "ok") == true};
  if (member(json, "rank").is_number_integer()) report.rank = number_in(json, "rank");
  report.facts = {{"verdict", report.ok ? "passes" : "fails"},
                  {"toolkit", joined(member(json, "selected"), {"version"})},
                  {"driver", joined(member(json, "driver"), {"version", "cuda"})},
                  {"GPU", gpu_state(member(json, "driver"))}};
  if (!member(json, "error").is_null()) report.facts["error"] = text_in(json, "error");
  for (const auto& [name, component] : json["components"].items())
    report.facts[name] = joined(component, {"status", "version", with_paths ? "path" : ""});
  return report;
}

}  // namespace

std::optional<long long> task_rank(const Environment& environment) {
  // In a Slurm job, mpirun's tasks inherit the rank of the daemon that started them, so MPI's is first.
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID", "RANK"}) {
    if (const auto rank = parse_number(environment.get(name))) return rank;
  }
  return std::nullopt;
}

std::string TaskReport::label() const {
  if (rank) return fmt::format("{} (rank {})", host, *rank);
  if (host.empty()) return source;
  return source == "stdin" ? host : fmt::format("{} ({})", host, source);
}

std::vector<TaskReport> parse_reports(std::string_view text, const std::string& source, bool with_paths) {
  std::vector<TaskReport> reports;
  for (std::size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{')) {
    text.remove_prefix(at);
    const std::size_t key = text.find_first_not_of(" \t\r\n", 1);
    const std::size_t length = key != std::string_view::npos && text[key] == '"' ? object_length(text) : 1;
    const std::string_view object = text.substr(0, length);
    text.remove_prefix(length);
    if (!contains(object, "\"schema\"") && !contains(object, "\"components\"")) continue;
    try {
      reports.push_back(report_from(parse_json(object), source, with_paths));
    } catch (const Error& error) {
      throw bad_input(
          fmt::format("report {} in {} cannot be read: {}", reports.size() + 1, source, error.what()),
          "give the whole output of `cudaenv verify --json`");
    }
  }
  return reports;
}

std::vector<Group> group_reports(std::vector<TaskReport> reports) {
  std::ranges::stable_sort(reports, {},
                           [](const TaskReport& report) { return std::tie(report.rank, report.host); });
  std::vector<Group> groups;
  std::map<ReportFields, std::size_t> index;
  for (TaskReport& report : reports) {
    const auto [known, is_new] = index.emplace(report.facts, groups.size());
    if (is_new) groups.emplace_back();
    groups[known->second].members.push_back(std::move(report));
  }
  std::ranges::stable_sort(groups, std::greater<>(), [](const Group& group) {
    return std::pair(group.members.size(), group.members[0].ok);
  });
  for (Group& group : groups) {
    std::map<std::string, std::pair<std::string, std::string>> sides;
    for (const auto& [name, value] : group.members[0].facts) sides[name] = {value, "not reported"};
    for (const auto& [name, value] : groups[0].members[0].facts)
      sides.try_emplace(name, "not reported", "").first->second.second = value;
    std::erase_if(sides, [](const auto& side) { return side.second.first == side.second.second; });
    group.differences = std::move(sides);
  }
  return groups;
}

}  // namespace cudaenv::cluster
