#include "cluster/comparison.hpp"

#include "base/error.hpp"
#include "base/value.hpp"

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

std::string joined(const Value& table, std::initializer_list<const char*> keys) {
  Strings parts;
  for (const char* key : keys) {
    if (!table[key].text().empty()) parts.push_back(table[key].text());
  }
  return parts.empty() ? "none" : join(parts, " ");
}

/// Without the GPUs' names or the message, since a job may well span several models.
std::string gpu_state(const Value& driver) {
  return joined(driver, {"status", "failure"}) +
         (driver["error"].is_null() ? "" : fmt::format(" (error {})", driver["error"].number()));
}

TaskReport report_from(const Value& json, const std::string& source, bool with_paths) {
  if (json["schema"].number() != 1) throw bad_input("it has no \"schema\": 1");
  TaskReport report{.host = json["host"].text(), .source = source, .ok = json["ok"].flag()};
  if (json["rank"].type() == Value::Type::number) report.rank = json["rank"].number();
  report.facts = {{"verdict", report.ok ? "passes" : "fails"},
                  {"toolkit", joined(json["selected"], {"version"})},
                  {"driver", joined(json["driver"], {"version", "cuda"})},
                  {"GPU", gpu_state(json["driver"])}};
  if (!json["error"].is_null()) report.facts["error"] = json["error"].text();
  for (const auto& [name, component] : json["components"].entries()) {
    report.facts[name] = with_paths ? joined(component, {"status", "version", "path"})
                                    : joined(component, {"status", "version"});
  }
  return report;
}

}  // namespace

std::string TaskReport::label() const {
  if (rank) return fmt::format("{} (rank {})", host, *rank);
  return host.empty() || source == "stdin" ? (host.empty() ? source : host)
                                           : fmt::format("{} ({})", host, source);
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
      const Value json = parse_json_value(object);
      if (json["components"].type() != Value::Type::table) throw bad_input("it has no components");
      reports.push_back(report_from(json, source, with_paths));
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
