#include "cli/finding_output.hpp"

#include <unistd.h>

#include "base/encoding.hpp"
#include "doctor/pattern.hpp"

namespace cudaenv::cli {
namespace {

using doctor::Facts;

std::string gpus_of(const machine::DriverFacts& driver) {
  std::map<std::string, int> counts;
  for (const compat::Gpu& gpu : driver.gpus)
    ++counts[gpu.name + " (" + compat::capability_text(gpu.capability) + ')'];
  Strings kinds;
  for (const auto& [name, count] : counts)
    kinds.push_back(count == 1 ? name : fmt::format("{} x {}", count, name));
  if (!kinds.empty()) return join(kinds, ", ");
  return driver.cards.empty() ? "none" : fmt::format("{} on the bus, none answers", driver.cards.size());
}

/// Replaces `word` wherever it is not part of a longer one.
std::string replace_word(const std::string& text, const std::string& word, std::string_view with) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const bool is_there = text.compare(at, word.size(), word) == 0 &&
                          (at == 0 || !doctor::is_letter_or_digit(text[at - 1])) &&
                          !doctor::is_letter_or_digit(text[at + word.size()]);
    result += is_there ? with : std::string_view(text).substr(at, 1);
    at += is_there ? word.size() : 1;
  }
  return result;
}

std::string anonymous(std::string text, const Facts& facts) {
  const Environment& environment = facts.environment;
  Strings names{environment.get("USER"), environment.get("LOGNAME"), environment.get("SUDO_USER")};
  Paths homes{facts.places.home, real_path(facts.places.home)};
  for (const std::string& line : split(read_or_empty("/etc/passwd"), '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() < 6 || (fields[2] != std::to_string(::getuid()) && !includes(names, fields[0])))
      continue;
    names.push_back(fields[0]);
    homes.emplace_back(fields[5]);
  }
  if (name_of(facts.places.home.parent_path()) == "home") names.push_back(name_of(facts.places.home));
  std::ranges::sort(homes, std::greater());
  for (const fs::path& home : homes) {
    if (home.size() > 1) text = replace_word(text, printable(home.string()), "~");
  }
  for (const std::string& name : names) {
    if (!name.empty() && name != "root") text = replace_word(text, printable(name), "USER");
  }
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  for (const std::string& name : {std::string(host.data()), environment.get("HOSTNAME")}) {
    for (const std::string& form : {name, std::string(before(name, "."))}) {
      if (!form.empty()) text = replace_word(text, printable(form), "HOST");
    }
  }
  return text;
}

/// A block that nothing inside can close or format.
std::string fenced(const Strings& lines, const Facts& facts) {
  std::string text;
  for (const std::string& line : lines)
    text += anonymous(printable(line.substr(0, line.find_last_not_of(' ') + 1)), facts) + '\n';
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fence + "text\n" + text + fence + '\n';
}

Strings lines_of(const Finding& finding) {
  Strings lines{finding.message + '.'};
  for (const std::string& evidence : finding.evidence) lines.push_back("  " + evidence);
  if (!finding.fix.empty()) lines.push_back("fix: " + finding.fix);
  if (!finding.next.empty()) lines.push_back("next: " + finding.next);
  return lines;
}

}  // namespace

Gpus gpus_to_diagnose(const Command& command) {
  try {
    return command.named_gpus();
  } catch (const Error& error) {
    if (!command.gpus.empty()) throw;
    warn(error.one_line());
    return {};
  }
}

std::vector<Row> stack_of(const Facts& facts) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& layer, std::string_view what, const fs::path& where) {
    rows.push_back({{layer}, {std::string(what.empty() ? "none" : what)}, {facts.places.show(where)}});
  };
  add("GPU", gpus_of(facts.driver), {});
  add("driver", facts.driver.present() ? after(facts.driver.describe(), " ") : "",
      real_path(facts.driver.library()));
  if (const auto& cuda = facts.toolkit) {
    add("toolkit",
        fmt::format("CUDA {} ({}{})", cuda->release, to_string(cuda->kind),
                    facts.can_compile() ? "" : ", no nvcc"),
        cuda->root);
  } else {
    add("toolkit", "", {});
  }
  if (const auto& compiler = facts.host_compiler; facts.can_compile())
    add("host compiler", compiler ? compiler->describe() : "", compiler ? compiler->path : fs::path());
  const doctor::Import* framework = facts.gpu_framework();
  for (const std::string& addon : toolkit::addon_components()) {
    const std::string title = toolkit::title_of(addon);
    const std::size_t before_it = rows.size();
    const probe::ComponentReport* native = facts.report.find(addon);
    if (native != nullptr && !native->path.empty() && !native->is_pythons)
      add(title, native->version.string(), native->path);
    if (framework != nullptr) {
      const auto& wheels = framework->wheels;
      const std::string soname = wheels.contents.soname(toolkit::library_info(addon)->stem);
      if (const auto version = wheels.versions.find(addon);
          version != wheels.versions.end() && !soname.empty())
        add(title, version->second.head(3).string() + " (wheel)", wheels.contents.find("lib/" + soname));
    }
    if (rows.size() == before_it && is_usual_addon(addon)) add(title, "", {});
  }
  for (const doctor::Import& one : facts.imports)
    add("framework", one.framework.describe(), one.framework.folder);
  if (facts.imports.empty()) add("framework", "", facts.python ? facts.python->interpreter : fs::path());
  return rows;
}

Json json_of_stack(const Facts& facts) {
  Json stack = Json::array();
  for (const Row& row : stack_of(facts))
    stack.push_back({{"layer", row[0].text}, {"what", row[1].text}, {"where", text_or_null(row[2].text)}});
  return stack;
}

void print_finding(const Finding& finding) {
  const std::string indent = finding.caused_by.empty() ? "" : "    ";
  const Colour colour = finding.severity == Severity::error ? Colour::red : Colour::yellow;
  print_in(finding.severity == Severity::note ? Colour::none : colour,
           fmt::format("{}{}: {}", indent.empty() ? "" : indent + "and so ", to_string(finding.severity),
                       finding.code));
  for (const std::string& line : lines_of(finding)) print("{}  {}", indent, line);
}

Json json_of(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Strings evidence;
    for (const std::string& line : finding.evidence) evidence.push_back(printable(line));
    list.push_back({{"code", finding.code},
                    {"severity", to_string(finding.severity)},
                    {"message", printable(finding.message)},
                    {"evidence", join(evidence, "\n")},
                    {"fix", finding.fix},
                    {"next", finding.next},
                    {"caused_by", text_or_null(finding.caused_by)}});
  }
  return list;
}

std::string markdown_of(const Facts& facts, const Findings& findings) {
  Strings stack;
  for (const Row& row : stack_of(facts))
    stack.push_back(pad(row[0].text, 15) + pad(row[1].text + "  ", 32) + row[2].text);
  std::string text = "### cudaenv doctor\n\n" + fenced(stack, facts);
  for (const Finding& finding : findings) {
    const std::string cause = finding.caused_by.empty() ? "" : ", caused by " + finding.caused_by;
    text += fmt::format("\n**{}: {}**{}\n\n{}", to_string(finding.severity), finding.code, cause,
                        fenced(lines_of(finding), facts));
  }
  return findings.empty() ? text + "\nNo findings.\n" : text;
}

}  // namespace cudaenv::cli
