#include <unistd.h>

#include "base/encoding.hpp"
#include "cli/commands.hpp"
#include "cluster/reports.hpp"

namespace cudaenv::cli {

struct Diff : Command {
  Strings files{"-"};
  bool ignore_paths = false;

  void add_options(CLI::App& app) {
    app.add_option("REPORT", files, "files of reports; stdin by default");
    app.add_flag("--ignore-paths", ignore_paths, "compare only statuses and versions");
    add_shared(app, {json_flag});
  }

  std::vector<cluster::TaskReport> read_reports(const std::string& file) const {
    constexpr std::size_t largest = std::size_t{256} << 20U;
    const std::string origin = file == "-" ? "stdin" : file;
    if (file == "-" && ::isatty(STDIN_FILENO) != 0)
      throw bad_input("no reports were given", "name files, or pipe in `cudaenv verify --json`");
    const Descriptor input = open_input(file);
    const std::optional<std::string> bytes = input ? read_descriptor(input.get(), largest) : std::nullopt;
    if (!bytes) throw bad_input("cannot read " + origin, "check the path");
    if (bytes->size() == largest) throw bad_input(origin + " is 256 MiB or more", "give only the reports");
    // Job logs hold colour codes, which are no reason to refuse them.
    auto reports = cluster::parse_reports(decode_text(*bytes).value_or(*bytes), origin, !ignore_paths);
    if (!reports.empty()) return reports;
    throw bad_input("there is no report in " + origin, "give the output of `cudaenv verify --json`");
  }

  static Json json_of(const cluster::Group& group) {
    Json members = Json::array();
    for (const cluster::TaskReport& one : group.members)
      members.push_back(
          {{"host", one.host}, {"rank", one.rank ? Json(*one.rank) : Json()}, {"source", one.source}});
    Json differences = Json::object();
    for (const auto& [name, sides] : group.differences)
      differences[name] = {{"here", sides.first}, {"usual", sides.second}};
    return {{"members", members}, {"ok", group.members[0].ok}, {"differences", differences}};
  }

  static void print_groups(const std::vector<cluster::Group>& groups) {
    constexpr std::size_t most_named = 20;
    const cluster::TaskReport& usual = groups[0].members[0];
    print("{}{} alike: CUDA {}, driver {}, GPU {}{}", groups.size() == 1 ? "All " : "",
          groups[0].members.size(), usual.facts.at("toolkit"), usual.facts.at("driver"),
          usual.facts.at("GPU"), usual.ok ? "" : "; they fail verify");
    for (const auto& [members, differences] : std::span(groups).subspan(1)) {
      Strings labels;
      for (std::size_t i = 0; i < std::min(members.size(), most_named); ++i)
        labels.push_back(members[i].label());
      if (members.size() > most_named)
        labels.push_back(fmt::format("and {} more", members.size() - most_named));
      print_in(Colour::red, "Different: " + join(labels, ", "));
      std::vector<Row> rows;
      for (const auto& [name, sides] : differences)
        append(rows, {{{name}, {sides.first}}, {{""}, {"the others: " + sides.second}}});
      print_table(rows, "  ");
    }
  }

  void run() {
    std::vector<cluster::TaskReport> reports;
    for (const std::string& file : files) append(reports, read_reports(file));
    const std::vector<cluster::Group> groups = group_reports(std::move(reports));
    if (groups.size() > 1) exit_code = exit_failed;
    if (!json) return print_groups(groups);
    Json all;
    std::ranges::transform(groups, std::back_inserter(all), json_of);
    print_json({{"ok", groups.size() == 1}, {"groups", all}});
  }
};

const CommandInfo diff_command =
    command<Diff>("diff", "Find the odd machine among `verify --json` reports",
                  "srun cudaenv verify --json | cudaenv diff", "cudaenv diff node1.json node2.json");

}  // namespace cudaenv::cli
