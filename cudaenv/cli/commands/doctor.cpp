#include "cli/finding_output.hpp"

namespace cudaenv::cli {

struct Doctor : Command {
  bool markdown = false;

  void add_options(CLI::App& app) {
    add_shared(app, {gpu_option, python_option, json_flag});
    app.add_flag("--markdown", markdown, "for a bug report, with your name hidden")->excludes("--json");
  }

  void run() {
    const doctor::Facts facts = doctor::gather_facts(
        environment, python(), dialect::calling_shell(environment), gpus_to_diagnose(*this));
    const Findings findings = diagnose(facts);
    if (has_error(findings)) exit_code = exit_failed;
    if (markdown) return print_bytes(markdown_of(facts, findings));
    if (json) {
      Json stack = Json::array();
      for (const Row& row : stack_of(facts))
        stack.push_back(
            {{"layer", row[0].text}, {"what", row[1].text}, {"where", text_or_null(row[2].text)}});
      return print_json({{"ok", !has_error(findings)}, {"stack", stack}, {"findings", json_of(findings)}});
    }
    print_table(stack_of(facts));
    for (const Finding& finding : findings) {
      if (finding.caused_by.empty()) print("");
      print_finding(finding);
    }
    if (std::ranges::count(findings, Severity::note, &Finding::severity) != std::ssize(findings)) return;
    print("");
    print_in(Colour::green, "No problems found.");
  }
};

const CommandInfo doctor_command =
    command<Doctor>("doctor", "Find what is wrong, from the GPU up to the framework, and say how to fix it",
                    "cudaenv doctor", "cudaenv doctor --python .venv --markdown");

}  // namespace cudaenv::cli
