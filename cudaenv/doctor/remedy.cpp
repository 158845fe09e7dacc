#include "doctor/remedy.hpp"

namespace cudaenv::doctor {

Remedy Remedy::set(const std::string& name, const std::string& value) {
  return {{{Action::Kind::variable, {name, value}}}};
}

Remedy Remedy::by_hand(std::string_view commands) {
  Remedy remedy;
  for (; !commands.empty(); commands = after(commands, " && "))
    remedy.actions.push_back({Action::Kind::by_hand, words(before(commands, " && "))});
  return remedy;
}

bool Remedy::is_automatic() const {
  return !empty() && download.empty() &&
         std::ranges::count(actions, Action::Kind::by_hand, &Action::kind) == 0;
}

std::string Remedy::text(dialect::Shell shell, bool has_hook) const {
  Strings commands;
  for (const auto& [kind, words] : actions) {
    const std::string line = command_line(shell, words);
    if (kind == Action::Kind::variable) {
      commands.push_back(typed_statement(shell, words[0], words[1]));
    } else if (kind != Action::Kind::selection) {
      commands.push_back(line);
    } else if (has_hook) {
      commands.push_back("cudaenv use " + line);
    } else {
      commands.push_back(evaluate(shell, fmt::format("cudaenv env {} --format {}", line, to_string(shell))));
    }
  }
  return join(commands, " && ");
}

Remedy operator+(Remedy first, const Remedy& second) {
  if (!first.obstacle.empty()) return first;
  if (!second.obstacle.empty()) return second;
  append(first.actions, second.actions);
  append(first.edits, second.edits);
  if (first.download.empty()) first.download = second.download;
  return first;
}

}  // namespace cudaenv::doctor
