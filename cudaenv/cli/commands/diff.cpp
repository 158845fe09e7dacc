#include <fcntl.h>
#include <unistd.h>

#include "base/encoding.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cluster/comparison.hpp"

namespace cudaenv::cli {
namespace {

constexpr std::size_t largest_input = std::size_t{256} << 20U;
constexpr std::size_t most_named = 20;

std::vector<cluster::TaskReport> read_reports(const std::string& file, bool with_paths) {
  const std::string source = file == "-" ? "stdin" : file;
  if (file == "-" && ::isatty(STDIN_FILENO) != 0)
    throw bad_input("no reports were given", "name files, or pipe in `cudaenv verify --json`");
  const Descriptor input(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const std::optional<std::string> bytes = input ? read_descriptor(input.get(), largest_input) : std::nullopt;
  if (!bytes) throw bad_input(fmt::format("cannot read {}", source), "check the path");
  if (bytes->size() == largest_input)
    throw bad_input(fmt::format("{} is 256 MiB or more", source), "give only the reports");
  // Job logs hold colour codes, which are no reason to refuse them.
  std::vector<cluster::TaskReport> reports =
      cluster::parse_reports(decode_text(*bytes).value_or(*bytes), source, with_paths);
  if (reports.empty())
    throw bad_input(fmt::format("there is no report in {}", source),
                    "give the output of `cudaenv verify --json`");
  return reports;
}

std::string members_of(const cluster::Group& group) {
  Strings labels;
  for (const cluster::TaskReport& member : group.members) {
    if (labels.size() < most_named) labels.push_back(member.label());
  }
  if (group.members.size() > most_named)
    labels.push_back(fmt::format("and {} more", group.members.size() - most_named));
  return join(labels, ", ");
}

Value group_json(const cluster::Group& group) {
  Value members = Value::list();
  for (const cluster::TaskReport& member : group.members) {
    members.push(Value::table({{"host", member.host},
                               {"rank", member.rank ? Value(*member.rank) : Value()},
                               {"source", member.source}}));
  }
  Value differences = Value::table();
  for (const auto& [name, sides] : group.differences)
    differences.set(name, Value::table({{"here", sides.first}, {"usual", sides.second}}));
  return Value::table({{"members", members}, {"ok", group.members[0].ok}, {"differences", differences}});
}

void print_groups(const Console& console, const std::vector<cluster::Group>& groups) {
  const cluster::TaskReport& usual = groups[0].members[0];
  console.print(fmt::format("{}{} alike: CUDA {}, driver {}, GPU {}{}", groups.size() == 1 ? "All " : "",
                            groups[0].members.size(), usual.facts.at("toolkit"), usual.facts.at("driver"),
                            usual.facts.at("GPU"), usual.ok ? "" : "; they fail verify"));
  for (std::size_t i = 1; i < groups.size(); ++i) {
    console.print("Different: " + members_of(groups[i]), Colour::red);
    std::vector<Row> rows;
    for (const auto& [name, sides] : groups[i].differences)
      append(rows, {{{name}, {sides.first}}, {{""}, {"the others: " + sides.second}}});
    console.print_table(rows, "  ");
  }
}

int run_diff(Context& context, const Arguments& arguments) {
  std::vector<cluster::TaskReport> reports;
  for (const std::string& file : arguments.operands.empty() ? Strings{"-"} : arguments.operands) {
    append(reports, read_reports(file, !arguments.has("ignore-paths")));
  }
  const std::vector<cluster::Group> groups = cluster::group_reports(std::move(reports));
  if (arguments.has("json")) {
    Value listed = Value::list();
    for (const cluster::Group& group : groups) listed.push(group_json(group));
    context.console.print_json(Value::table({{"ok", groups.size() == 1}, {"groups", listed}}));
  } else {
    print_groups(context.console, groups);
  }
  return groups.size() == 1 ? exit_done : exit_failed;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .operands = "[REPORT...]",
          .summary = "Find the odd machine among `verify --json` reports",
          .options = {{"ignore-paths", "", "compare only statuses and versions"}, json_option()},
          .completes = Completes::files,
          .most_operands = any_number,
          .run = run_diff};
}

}  // namespace cudaenv::cli
