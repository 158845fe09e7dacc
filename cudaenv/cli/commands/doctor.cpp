#include "cli/finding_output.hpp"
#include "cli/hook.hpp"
#include "doctor/fixing.hpp"

namespace cudaenv::cli {

struct Doctor : Command {
  bool report = false;
  bool fix = false;
  bool yes = false;

  doctor::Facts facts;
  Findings findings;
  Strings applied;
  doctor::Remedy left_to_user;  ///< What only the shell itself can do.

  void add_options(CLI::App& app) {
    add_shared(app, {gpu_option, python_option, json_flag});
    CLI::Option* fixes =
        app.add_flag("--fix", fix, "offer the fixes that need no root, apply them and check again");
    app.add_flag("--yes", yes, "apply them without asking, and accept any licence")->needs(fixes);
    app.add_flag("--report,--markdown", report, "Markdown for a bug report, with your names hidden")
        ->excludes("--json", fixes);
  }

  void examine(const Environment& shell) {
    facts = doctor::gather_facts(shell, python(), hook ? hook->shell : dialect::calling_shell(environment),
                                 gpus_to_diagnose(*this));
    findings = diagnose(facts);
  }

  void tell(const std::string& line) const { json ? warn(line) : print(line); }

  void offer(const Finding& finding) const {
    tell(fmt::format("{}: {}.", finding.code, finding.message));
    tell("  fix: " + finding.fix);
    for (const std::string& line : diff_of(finding.remedy, places)) tell("  " + line);
  }

  void carry_out(const Finding& finding) {
    const doctor::Applied done = apply(finding.remedy, facts, yes);
    applied.push_back(finding.fix);
    for (const fs::path& backup : done.backups) tell("  the old file is kept as " + places.show(backup));
    for (const doctor::Action& action : finding.remedy.actions) {
      if (action.kind != doctor::Action::Kind::command) left_to_user.actions.push_back(action);
    }
    examine(done.environment);
  }

  /// One at a time, since each remedy is worked out from the state that the last one left.
  void mend() {
    if (!yes && !can_ask() && !mendable(findings).empty()) {
      for (const Finding& finding : mendable(findings)) offer(finding);
      throw bad_input("there is no terminal on which to ask, so nothing was changed",
                      "--yes applies these fixes");
    }
    constexpr std::size_t most_fixes = 20;
    for (Strings offered; offered.size() < most_fixes;) {
      const Findings open = mendable(findings);
      const auto next =
          std::ranges::find_if(open, [&](const Finding& one) { return !includes(offered, one.fix); });
      if (next == open.end()) return;
      offered.push_back(next->fix);
      offer(*next);
      try {
        if (yes || agrees("Apply this fix?")) carry_out(*next);
      } catch (const Error& error) {
        warn(error.one_line());
      }
      tell("");
    }
  }

  void print_text() const {
    print_table(stack_of(facts));
    for (const Finding& finding : findings) {
      if (finding.caused_by.empty()) print("");
      print_finding(finding);
    }
    if (std::ranges::count(findings, Severity::note, &Finding::severity) != std::ssize(findings)) return;
    print("");
    if (are_harmless(findings)) return print_in(Colour::green, "No problems found.");
    print("No errors or warnings; each note says when it would matter.");
  }

  void run() {
    std::optional<HookReply> reply;
    if (hook) reply.emplace(*this);
    examine(environment);
    if (fix) mend();
    if (reply && !left_to_user.empty()) {
      reply->watch(facts.python, {});
      reply->send(facts.environment);
    }
    if (has_error(findings)) exit_code = exit_failed;
    if (report) return print_bytes(markdown_of(facts, findings));
    if (json) {
      print_json(
          {{"ok", !has_error(findings)}, {"stack", json_of_stack(facts)}, {"findings", json_of(findings)}},
          fix ? Json{{"applied", applied}} : Json::object());
    } else {
      print_text();
    }
    if (!hook && !left_to_user.empty())
      warn("only its hook can change this shell, so to finish here, run: {}",
           left_to_user.text(facts.shell, false));
  }
};

const CommandInfo doctor_command =
    command<Doctor>("doctor", "Find what is wrong, from the GPU up to the framework, and say how to fix it",
                    "cudaenv doctor", "cudaenv doctor --fix", "cudaenv doctor --python .venv --report");

}  // namespace cudaenv::cli
