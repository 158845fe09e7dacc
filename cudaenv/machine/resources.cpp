#include "machine/resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <climits>

namespace cudaenv::machine {
namespace {

/// The folders of this process's control group and of those above it, in either version of the interface.
Paths control_groups(const fs::path& root, const std::string& controller) {
  Paths folders;
  for (const std::string& line : split(read_or_empty(root / "proc/self/cgroup"), '\n')) {
    const std::string controllers(before(after(line, ":"), ":"));
    if (!controllers.empty() && !includes(split(controllers, ','), controller)) continue;
    // A container sees its own group at the top, under a path that it does not have.
    fs::path folder = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    folders.push_back(folder);
    for (const std::string& step : split(after(after(line, ":"), ":/"), '/'))
      folders.push_back(folder /= step);
  }
  return folders;
}

std::optional<long long> number_after(std::string_view text, std::string_view label) {
  const Strings rest = words(before(after(text, label), "\n"));
  return rest.empty() ? std::nullopt : parse_number(rest[0]);
}

std::optional<long long> first_number(const fs::path& folder, const Strings& names) {
  return parse_number(before(trim(read_or_empty(first_existing(folder, names))), " "));
}

}  // namespace

int usable_processors(const fs::path& root) {
  cpu_set_t usable;
  long long count = ::sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 2;
  for (const fs::path& group : control_groups(root, "cpu")) {
    const auto quota = first_number(group, {"cpu.max", "cpu.cfs_quota_us"});
    const long long period = number_after(read_or_empty(group / "cpu.max"), " ")
                                 .value_or(first_number(group, {"cpu.cfs_period_us"}).value_or(0));
    if (quota && period > 0) count = std::clamp((*quota + period - 1) / period, 1LL, count);
  }
  return static_cast<int>(count);
}

long long available_memory(const fs::path& root) {
  long long available =
      number_after(read_or_empty(root / "proc/meminfo"), "MemAvailable:").value_or(LLONG_MAX / 2048) * 1024;
  for (const fs::path& group : control_groups(root, "memory")) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      const auto limit = first_number(group, {name});
      if (!limit) continue;
      // Cached files count as used, but are given up on demand.
      const std::string figures = '\n' + read_or_empty(group / "memory.stat");
      const std::string prefix = contains(figures, "\ntotal_") ? "\ntotal_" : "\n";
      const long long used = first_number(group, {"memory.current", "memory.usage_in_bytes"}).value_or(0) -
                             number_after(figures, prefix + "inactive_file ").value_or(0) -
                             number_after(figures, prefix + "active_file ").value_or(0);
      available = std::min(available, *limit - std::max(used, 0LL));
    }
  }
  return std::max(available, 0LL);
}

std::string fault_of_tmpdir(const Environment& environment) {
  const std::string& folder = environment.get("TMPDIR");
  if (folder.empty()) return {};
  if (!is_folder(folder)) return "is no folder";
  if (::access(folder.c_str(), W_OK | X_OK) != 0) return "cannot be written to";
  // nvcc puts the name between double quotes for a shell, and in lists with commas.
  const std::size_t odd = folder.find_first_of("$`\",");
  return odd == std::string::npos ? "" : fmt::format("has a {} in its name", folder[odd]);
}

}  // namespace cudaenv::machine
