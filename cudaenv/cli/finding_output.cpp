#include "cli/finding_output.hpp"

#include <unistd.h>

#include "base/encoding.hpp"
#include "doctor/pattern.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

std::string gpus_of(const machine::DriverFacts& driver) {
  std::map<std::string, int> counts;
  for (const compat::Gpu& gpu : driver.gpus)
    ++counts[fmt::format("{} ({})", gpu.name, compat::capability_text(gpu.capability))];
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

std::string anonymous(std::string text, const doctor::Facts& facts) {
  const Environment& environment = facts.environment;
  Strings names{environment.get("USER"), environment.get("LOGNAME"), environment.get("SUDO_USER")};
  Paths homes{facts.places.home, real_path(facts.places.home)};
  for (const std::string& line : split(read_or_empty("/etc/passwd"), '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() < 6 || (fields[2] != fmt::format("{}", ::getuid()) && !includes(names, fields[0])))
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
  return text;
}

/// A block that nothing inside can close or format.
std::string fenced(const Strings& lines, const doctor::Facts& facts) {
  std::string text;
  for (const std::string& line : lines)
    text += anonymous(printable(line.substr(0, line.find_last_not_of(' ') + 1)), facts) + '\n';
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{}text\n{}{}\n", fence, text, fence);
}

Strings lines_of(const doctor::Finding& finding) {
  Strings lines{finding.message + '.'};
  for (const std::string& evidence : finding.evidence) lines.push_back("  " + evidence);
  lines.push_back("fix: " + finding.fix);
  return lines;
}

}  // namespace

compat::Gpus gpus_to_diagnose(const Context& context, const Arguments& arguments) {
  try {
    return context.named_gpus(arguments);
  } catch (const Error& error) {
    if (arguments.has("gpu")) throw;
    context.console.warn(error.one_line());
    return {};
  }
}

std::vector<Row> stack_of(const doctor::Facts& facts) {
  const machine::DriverFacts& driver = facts.driver;
  std::vector<Row> rows;
  const auto add = [&](const std::string& layer, const std::string& what, const fs::path& where) {
    rows.push_back({{layer}, {what.empty() ? "none" : what}, {facts.places.show(where)}});
  };
  add("GPU", gpus_of(driver), {});
  add("driver", driver.present() ? std::string(after(driver.describe(), " ")) : "",
      real_path(driver.library()));
  add("toolkit",
      facts.toolkit ? fmt::format("CUDA {} ({}{}", facts.toolkit->release, to_string(facts.toolkit->kind),
                                  facts.can_compile() ? ")" : ", no nvcc)")
                    : "",
      facts.toolkit ? facts.toolkit->root : fs::path());
  if (facts.can_compile())
    add("host compiler", facts.host_compiler ? facts.host_compiler->describe() : "",
        facts.host_compiler ? facts.host_compiler->path : fs::path());
  for (const std::string_view component : toolkit::addon_components()) {
    const probe::ComponentReport* native = facts.report.find(component);
    const std::size_t before_it = rows.size();
    if (native != nullptr && !native->path.empty() && !native->is_pythons)
      add(toolkit::title_of(component), native->version.string(), native->path);
    for (const doctor::Import& one : facts.imports) {
      const auto version = one.wheels.versions.find(component);
      const std::string soname = one.wheels.contents.soname(toolkit::library_info(component)->stem);
      if (version != one.wheels.versions.end() && !soname.empty() && &one == facts.gpu_framework())
        add(toolkit::title_of(component), fmt::format("{} (wheel)", version->second.head(3)),
            one.wheels.contents.find("lib/" + soname));
    }
    if (rows.size() == before_it) add(toolkit::title_of(component), "", {});
  }
  for (const doctor::Import& one : facts.imports)
    add("framework", one.framework.describe(), one.framework.folder);
  if (facts.imports.empty()) add("framework", "", facts.python ? facts.python->interpreter : fs::path());
  return rows;
}

void print_finding(const Console& console, const doctor::Finding& finding) {
  const std::string indent = finding.caused_by.empty() ? "" : "    ";
  Colour colour = finding.severity == doctor::Severity::error ? Colour::red : Colour::yellow;
  if (finding.severity == doctor::Severity::note) colour = Colour::none;
  console.print(fmt::format("{}{}{}: {}", indent, indent.empty() ? "" : "and so ",
                            to_string(finding.severity), finding.code),
                colour);
  for (const std::string& line : lines_of(finding)) console.print(fmt::format("{}  {}", indent, line));
}

Value json_of(const doctor::Findings& findings) {
  Value list = Value::list();
  for (const doctor::Finding& finding : findings) {
    Strings evidence;
    for (const std::string& line : finding.evidence) evidence.push_back(printable(line));
    list.push(Value::table({{"code", finding.code},
                            {"severity", to_string(finding.severity)},
                            {"message", printable(finding.message)},
                            {"evidence", join(evidence, "\n")},
                            {"fix", finding.fix},
                            {"caused_by", Value::text_or_null(finding.caused_by)}}));
  }
  return list;
}

std::string markdown_of(const doctor::Facts& facts, const doctor::Findings& findings) {
  Strings stack;
  for (const Row& row : stack_of(facts))
    stack.push_back(fmt::format("{}{}{}", pad(row[0].text, 15), pad(row[1].text + "  ", 32), row[2].text));
  std::string text = fmt::format("### cudaenv doctor\n\n{}", fenced(stack, facts));
  for (const doctor::Finding& finding : findings) {
    text += fmt::format("\n**{}: {}**{}\n\n{}", to_string(finding.severity), finding.code,
                        finding.caused_by.empty() ? "" : ", caused by " + finding.caused_by,
                        fenced(lines_of(finding), facts));
  }
  return findings.empty() ? text + "\nNo findings.\n" : text;
}

}  // namespace cudaenv::cli
