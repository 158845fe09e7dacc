#include "doctor/fixing.hpp"

#include "activation/switch_plan.hpp"
#include "base/writing.hpp"

namespace cudaenv::doctor {
namespace {

void run_command(Strings command, const Environment& environment, bool has_consent) {
  const std::string typed = dialect::command_line(command);
  if (command[0] == "cudaenv") {
    if (has_consent && is_one_of(command[1], {"install", "build"}))
      command.insert(command.begin() + 2, "--yes");
    command[0] = this_program().string();
  }
  const Outcome outcome =
      run({.command = command, .environment = environment, .show_output = true, .is_users = true});
  if (!outcome.succeeded()) throw Error(fmt::format("`{}` {}", typed, outcome.failure()));
}

Environment switched_by(const Strings& request, Environment environment, const Facts& facts) {
  const Places places = Places::from(environment);
  registry::Registry registry(places);
  environment.unset(selection::version_variable);
  return activation::plan_switch({.request = request, .python = facts.python}, environment, places, registry)
      .switched(info(facts.shell).drops_repeats);
}

/// Gives the backup's path.
fs::path edit_file(const fs::path& path, const std::vector<RcEdit>& edits) {
  constexpr std::size_t limit = std::size_t{16} << 20U;
  const std::string old_text = read_or_empty(path, limit);
  Strings lines = split(old_text, '\n');
  for (const RcEdit& edit : edits) {
    if (edit.file != path) continue;
    const auto index = static_cast<std::size_t>(edit.number - 1);
    if (old_text.size() == limit || index >= lines.size() || trim(lines[index]) != edit.before)
      throw Error(fmt::format("{} is not as it was read, so it was left alone", path),
                  "run `cudaenv doctor --fix` again");
    lines[index] = replace_all(lines[index], edit.before, edit.after);
  }
  fs::path backup = path.string() + ".cudaenv-backup";
  for (int number = 2; is_present(backup); ++number)
    backup = fmt::format("{}.cudaenv-backup-{}", path, number);
  write_atomically(backup, old_text, 0600);  // Start-up files hold tokens.
  write_atomically(real_path(path), join(lines, "\n"));
  return backup;
}

}  // namespace

Findings mendable(const Findings& findings) {
  Findings chosen;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note && finding.remedy.is_automatic() &&
        std::ranges::count(chosen, finding.fix, &Finding::fix) == 0)
      chosen.push_back(finding);
  }
  return chosen;
}

Strings diff_of(const Remedy& remedy, const Places& places) {
  Strings lines;
  for (const RcEdit& edit : remedy.edits) {
    const std::string file = places.show(edit.file);
    append(lines, {"--- " + file, "+++ " + file, fmt::format("@@ -{0} +{0} @@", edit.number),
                   '-' + edit.before, '+' + edit.after});
  }
  return lines;
}

Applied apply(const Remedy& remedy, const Facts& facts, bool has_consent) {
  Applied applied{facts.environment};
  Environment& environment = applied.environment;
  for (const auto& [kind, words] : remedy.actions) {
    if (kind == Action::Kind::variable) {
      environment.set(words[0], words[1].empty() ? std::nullopt : std::optional(words[1]));
    } else if (kind == Action::Kind::selection) {
      environment = switched_by(words, environment, facts);
    } else {
      run_command(words, environment, has_consent);
    }
  }
  Paths files;
  for (const RcEdit& edit : remedy.edits) add_once(files, edit.file);
  for (const fs::path& file : files) applied.backups.push_back(edit_file(file, remedy.edits));
  return applied;
}

}  // namespace cudaenv::doctor
