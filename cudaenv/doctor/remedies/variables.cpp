// Remedies that change a variable, in this shell and in the start-up line that sets it.

#include "doctor/remedies/remedies.hpp"

namespace cudaenv::doctor {
namespace {

bool is_users_line(const Facts& facts, const RcLine& line, const std::string& name) {
  return line.variable == name && line.is_alone && !facts.places.home.empty() &&
         is_within(line.file, facts.places.home);
}

void add_edit(Remedy& remedy, const RcLine& line, const std::string& text) {
  if (text != line.text) remedy.edits.push_back({line.file, line.number, line.text, text});
}

/// A branch with nothing but a comment in it is a syntax error, so such a line stays.
std::string commented_out(const RcLine& line) { return line.conditional ? line.text : "# " + line.text; }

/// Whether a path means the same in every shell, inside quotes or not.
bool needs_no_quotes(const std::string& text) { return dialect::quote_if_needed(text) == text; }

std::string with_entries_replaced(const Facts& facts, const RcLine& line,
                                  const std::map<std::string, std::string>& replacements) {
  const Strings written = split(line.written, ':');
  const Strings filled = split(line.value, ':');
  if (written.size() != filled.size() || !contains(line.text, line.written)) return line.text;
  Strings kept;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const auto found = std::ranges::find_if(replacements, [&](const auto& one) {
      return !one.first.empty() && as_meant(facts, one.first) == as_meant(facts, filled[i]);
    });
    const bool stays = found == replacements.end();
    if (!stays && !found->second.empty() && !needs_no_quotes(found->second)) return line.text;
    if (stays || !found->second.empty()) kept.push_back(stays ? written[i] : found->second);
  }
  const bool adds_nothing = std::ranges::all_of(
      kept, [&](const std::string& entry) { return entry.empty() || trim(entry, "${}") == line.variable; });
  if (kept == written) return line.text;
  return adds_nothing ? commented_out(line) : replace_all(line.text, line.written, join(kept, ":"));
}

}  // namespace

std::string as_meant(const Facts& facts, const std::string& entry) {
  const std::string bare(trim(entry, "<> "));
  return bare.starts_with("~/") ? facts.places.home.string() + bare.substr(1) : bare;
}

Remedy replace_entries(const Facts& facts, const std::string& name,
                       const std::map<std::string, std::string>& replacements) {
  Strings entries;
  for (const std::string& entry : facts.entries_of(name)) {
    const std::string& kept = replacements.contains(entry) ? replacements.at(entry) : entry;
    // An empty entry of PATH stays unless it is named, since the user may count on it.
    if (!kept.empty() || (name == "PATH" && !replacements.contains(entry))) entries.push_back(kept);
  }
  Remedy remedy = Remedy::set(name, join(entries, ":"));
  for (const RcLine& line : facts.rc_lines) {
    if (is_users_line(facts, line, name))
      add_edit(remedy, line, with_entries_replaced(facts, line, replacements));
  }
  return remedy;
}

Remedy replace_value(const Facts& facts, const std::string& name, const std::string& value) {
  Remedy remedy = Remedy::set(name, value);
  for (const RcLine& line : facts.rc_lines) {
    const std::string own_part = replace_all(line.value, '$' + name, "");
    if (!is_users_line(facts, line, name) || own_part.empty() ||
        !contains(facts.environment.get(name), own_part))
      continue;
    if (value.empty()) add_edit(remedy, line, commented_out(line));
    if (needs_no_quotes(value)) add_edit(remedy, line, replace_all(line.text, line.written, value));
  }
  return remedy;
}

Remedy rename_variable(const Facts& facts, const std::string& name, const std::string& meant) {
  Strings entries = split(facts.environment.get(name), ':');
  for (const std::string& entry : meant == "LD_LIBRARY_PATH" ? facts.entries_of(meant) : Strings())
    add_once(entries, entry);
  std::erase(entries, "");
  Remedy remedy = Remedy::set(meant, join(entries, ":")) + Remedy::set(name, "");
  for (const RcLine& line : facts.rc_lines) {
    if (is_users_line(facts, line, name)) add_edit(remedy, line, replace_all(line.text, name, meant));
  }
  return remedy;
}

Remedy drop_folders(const Facts& facts, const Paths& folders) {
  std::map<std::string, std::string> dropped;
  for (const std::string& entry : facts.entries_of("LD_LIBRARY_PATH")) {
    if (std::ranges::any_of(folders,
                            [&](const fs::path& one) { return facts.real(entry) == facts.real(one); }))
      dropped[entry] = "";
  }
  return dropped.empty() ? Remedy() : replace_entries(facts, "LD_LIBRARY_PATH", dropped);
}

Remedy put_first(const Facts& facts, const std::string& name, const fs::path& folder) {
  const std::string& rest = facts.environment.get(name);
  return Remedy::set(name, folder.string() + (rest.empty() ? "" : ':' + rest));
}

Remedy add_library_folders(const Facts& facts, const Paths& folders) {
  const std::string name = "LD_LIBRARY_PATH";
  std::map<std::string, std::string> mended;
  Strings entries = facts.entries_of(name);
  std::erase_if(entries, [&](const std::string& entry) {
    return entry.empty() || includes(folders, fs::path(as_meant(facts, entry)));
  });
  for (const fs::path& folder : folders) {
    entries.push_back(folder.string());
    mended[folder.string()] = folder.string();
  }
  Remedy remedy = Remedy::set(name, join(entries, ":"));
  for (const RcEdit& edit : replace_entries(facts, name, mended).edits) {
    if (contains(edit.before, "<") || contains(edit.before, "~")) remedy.edits.push_back(edit);
  }
  return remedy;
}

}  // namespace cudaenv::doctor
