#include "activation/shell_memory.hpp"

#include <array>

#include "activation/record.hpp"
#include "activation/switching.hpp"
#include "base/encoding.hpp"

// LAST,LAST,.../ENTRY,VALUE[:PREVIOUS],...

namespace cudaenv::activation {
namespace {

constexpr std::size_t most_remembered = 96;
const std::array<std::string, 2> lists{"PATH", "LD_LIBRARY_PATH"};

/// Its first letter tells the list.
std::string mark_of(const std::string& name, std::string_view text) {
  return name[0] + digest(fmt::format("{}={}", name, text)).substr(0, 8);
}

std::string mark_at(const std::string& name, const Strings& entries, std::size_t index) {
  return mark_of(name,
                 fmt::format("{}\n{}", entries[index], index + 1 < entries.size() ? entries[index + 1] : ""));
}

std::string modules_mark(const Environment& environment) {
  return 'M' + digest(environment.get("LOADEDMODULES"));
}

bool is_recorded(const UndoRecord& record, const std::string& name, const std::string& entry) {
  const auto list = record.lists.find(name);
  return list != record.lists.end() &&
         std::ranges::count(list->second.entries, entry, &UndoRecord::Entry::text) != 0;
}

}  // namespace

ShellMemory ShellMemory::decode(std::string_view text) {
  ShellMemory memory;
  memory.last_ = split(before(text, "/"), ',');
  for (const std::string& mark : split(after(text, "/"), ',')) memory.ours_.push_back(mark);
  return memory;
}

std::string ShellMemory::encode() const {
  return fmt::format("{}/{}", join(last_, ","), join({ours_.begin(), ours_.end()}, ","));
}

void ShellMemory::note(const Environment& left) {
  const auto remember = [&](const std::string& mark) {
    std::erase_if(ours_, [&](const std::string& known) { return before(known, ":") == before(mark, ":"); });
    ours_.push_back(mark);
    if (ours_.size() > most_remembered) ours_.pop_front();
  };
  const UndoRecord record = record_in(left);
  last_ = {modules_mark(left)};
  for (const std::string& name : lists) {
    const Strings entries = split(left.get(name), ':');
    for (std::size_t i = 0; i < entries.size(); ++i) {
      last_.push_back(mark_of(name, entries[i]));
      if (is_recorded(record, name, entries[i])) remember(mark_at(name, entries, i));
    }
  }
  for (const auto& [name, scalar] : record.scalars)
    remember(mark_of(name, scalar.ours) + (scalar.previous ? ':' + escape_bytes(*scalar.previous) : ""));
}

bool ShellMemory::drop_restored_entries(Environment& environment, const std::string& name) const {
  const UndoRecord record = record_in(environment);
  const Strings entries = split(environment.get(name), ':');
  Strings lost = last_;
  std::erase_if(lost, [&](const std::string& mark) { return !mark.starts_with(name[0]); });
  std::vector<std::size_t> added;
  for (std::size_t i = entries.size(); i-- > 0;) {
    if (const auto known = std::ranges::find(lost, mark_of(name, entries[i])); known != lost.end()) {
      lost.erase(known);
    } else if (!is_recorded(record, name, entries[i])) {
      added.push_back(i);
    }
  }
  Strings kept = entries;
  for (const std::size_t i : added) {
    const bool was_ours = includes(ours_, mark_at(name, entries, i));
    // Hardly anyone adds a view by hand, and a nested shell inherits direnv's saved list but not this memory.
    const bool is_view = leads_into_view(entries[i]) && environment.get("LOADEDMODULES").empty();
    const bool is_restored =
        lost.empty() ? was_ours && is_view && !environment.has(record_variable) : was_ours || is_view;
    if (is_restored) kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (kept == entries) return false;
  environment.set(name, kept.empty() ? std::nullopt : std::optional(join(kept, ":")));
  return true;
}

Environment ShellMemory::without_restored(Environment environment) const {
  // A module may name the very toolkit that an earlier switch did.
  if (!includes(last_, modules_mark(environment))) return environment;
  bool list_was_restored = false;
  for (const std::string& name : lists) list_was_restored |= drop_restored_entries(environment, name);

  const UndoRecord record = record_in(environment);
  for (const auto& [name, value] : Environment::Variables(environment.variables())) {
    if (!list_was_restored && !(leads_into_view(value) && environment.has(record_variable))) continue;
    const auto known = std::ranges::find(ours_, mark_of(name, value),
                                         [](const std::string& mark) { return before(mark, ":"); });
    const auto in_force = record.scalars.find(name);
    if (known == ours_.end()) continue;
    if (in_force != record.scalars.end()) {
      environment.set(name, in_force->second.ours);
    } else {
      environment.set(name, contains(*known, ":") ? unescape_bytes(after(*known, ":")) : std::nullopt);
    }
  }
  return environment;
}

}  // namespace cudaenv::activation
