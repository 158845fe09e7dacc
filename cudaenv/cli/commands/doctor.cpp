#include "cli/calling_shell.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/finding_output.hpp"
#include "doctor/diagnosis.hpp"

namespace cudaenv::cli {
namespace {

int run_doctor(Context& context, const Arguments& arguments) {
  if (arguments.has("json") && arguments.has("markdown"))
    throw bad_input("--json and --markdown are two forms of one report", "choose one");
  const doctor::Facts facts =
      doctor::gather_facts(context.environment, context.python(arguments), calling_shell(context.environment),
                           gpus_to_diagnose(context, arguments));
  const doctor::Findings findings = doctor::diagnose(facts);
  const Console& console = context.console;
  if (arguments.has("json")) {
    Value stack = Value::list();
    for (const Row& row : stack_of(facts))
      stack.push(Value::table(
          {{"layer", row[0].text}, {"what", row[1].text}, {"where", Value::text_or_null(row[2].text)}}));
    console.print_json(Value::table(
        {{"ok", !doctor::has_error(findings)}, {"stack", stack}, {"findings", json_of(findings)}}));
  } else if (arguments.has("markdown")) {
    console.write(markdown_of(facts, findings));
  } else {
    console.print_table(stack_of(facts));
    for (const doctor::Finding& finding : findings) {
      if (finding.caused_by.empty()) console.print("");
      print_finding(console, finding);
    }
    if (std::ranges::count(findings, doctor::Severity::note, &doctor::Finding::severity) ==
        std::ssize(findings)) {
      console.print("");
      console.print("No problems found.", Colour::green);
    }
  }
  return doctor::has_error(findings) ? exit_failed : exit_done;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Find what is wrong, from the GPU up to the framework, and say how to fix it",
          .options = {{"markdown", "", "a report to paste into a bug, with your home folder and name hidden"},
                      gpu_option(),
                      python_option(),
                      json_option()},
          .run = run_doctor};
}

}  // namespace cudaenv::cli
