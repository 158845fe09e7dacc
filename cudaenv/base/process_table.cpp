#include "base/process_table.hpp"

#include <csignal>
#include <deque>
#include <map>
#include <utility>

#include "base/files.hpp"

namespace cudaenv::inline base {

std::optional<ProcessStatus> status_of_process(pid_t process) {
  constexpr std::size_t start_time = 19;  // Counted from the state, which follows the name in brackets.
  const std::string text = read_or_empty(fmt::format("/proc/{}/stat", process), 4096);
  const Strings fields = words(std::string_view(text).substr(text.rfind(')') + 1));
  if (fields.size() <= start_time) return std::nullopt;
  return ProcessStatus{.parent = static_cast<pid_t>(parse_number(fields[1]).value_or(0)),
                       .has_ended = is_one_of(fields[0], {"Z", "X"}),
                       .started = fields[start_time]};
}

void kill_with_descendants(pid_t leader) {
  ::kill(-leader, SIGSTOP);  // While they live, their children can still be traced to them.
  std::map<pid_t, std::vector<pid_t>> children;
  for (const std::string& name : list_names("/proc")) {
    const auto process = static_cast<pid_t>(parse_number(name).value_or(0));
    if (process == 0) continue;
    if (const auto status = status_of_process(process)) children[status->parent].push_back(process);
  }
  std::deque<pid_t> family{leader};
  for (std::size_t i = 0; i < family.size(); ++i)
    std::ranges::copy(std::exchange(children[family[i]], {}), std::back_inserter(family));
  for (const pid_t process : family) {
    ::kill(-process, SIGKILL);
    ::kill(process, SIGKILL);
  }
}

}  // namespace cudaenv::inline base
