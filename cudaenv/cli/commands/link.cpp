#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "cli/report_output.hpp"
#include "link/candidates.hpp"
#include "link/linker.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::cli {
namespace {

int show_link(const Context& context, const Arguments& arguments, const fs::path& link) {
  const link::LinkState state = link::LinkState::of(link);
  const fs::path real = real_path(link);
  Version release = is_file(real / toolkit::view_mark) ? Version::first_dotted(name_of(real)) : Version();
  for (const toolkit::Install& install : toolkit::read_installs(real))
    release = std::max(release, install.release);
  std::string type = is_present(link) ? "file" : "absent";
  if (state.type == link::LinkState::Type::folder) type = "directory";
  if (state.type == link::LinkState::Type::link) type = state.group.empty() ? "symlink" : "alternatives";
  const std::string mode = state.automatic ? "auto" : "manual";
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"path", link.string()},
                                             {"type", type},
                                             {"target", Value::text_or_null(state.target.string())},
                                             {"version", Value::text_or_null(release.string())},
                                             {"mode", state.group.empty() ? Value() : Value(mode)}}));
    return exit_done;
  }
  const std::string holds =
      release.empty() ? (real.empty() ? "which is missing" : "no toolkit") : fmt::format("CUDA {}", release);
  if (state.type == link::LinkState::Type::link) {
    context.console.print(fmt::format(
        "{} -> {} ({}), {}", link, state.target, holds,
        state.group.empty()
            ? "a plain symlink"
            : fmt::format("managed by update-alternatives (group {}, {} mode)", state.group, mode)));
  } else {
    context.console.print(state.type == link::LinkState::Type::absent
                              ? fmt::format("{} does not exist", link)
                              : fmt::format("{} is a real {} ({})", link, type, holds));
  }
  return exit_done;
}

/// Root's PATH and registry are not the user's, so the line names everything by its path.
int explain_permission(const Context& context, const Arguments& arguments, const link::Linker& linker,
                       const std::optional<toolkit::Combination>& combination) {
  Strings line{"sudo", this_program().string(), "link"};
  if (combination) {
    line.push_back(combination->toolkit.root.string());
    if (combination->toolkit.layout == toolkit::Layout::wheels)
      line.push_back(combination->toolkit.release.string());
    std::ranges::copy_if(arguments.operands, std::back_inserter(line), selection::is_addon_word);
  }
  if (!linker.is_default()) append(line, {"--path", linker.link().string()});
  for (const char* flag : {"undo", "move-aside", "allow-user-owned"}) {
    if (arguments.has(flag)) line.push_back(fmt::format("--{}", flag));
  }
  context.console.warn(fmt::format("you may not change {}", linker.link()));
  if (combination)
    context.console.warn(
        fmt::format("for this shell alone, with no root: cudaenv use {}", combination->toolkit.release));
  context.console.warn("for everyone: " + dialect::command_line(line));
  const std::string obstacle =
      combination && !arguments.has("allow-user-owned") ? linker.obstacle(*combination) : "";
  if (!obstacle.empty()) context.console.warn("that will also need --allow-user-owned, since " + obstacle);
  return exit_failed;
}

void print_result(const Context& context, const Arguments& arguments, const link::Linker& linker,
                  const link::LinkResult& result) {
  if (arguments.has("json")) {
    Value json =
        result.report ? json_of(context, *result.report, result.ok, {}) : Value::table({{"ok", result.ok}});
    json.set("steps", Value::list_of(result.steps));
    json.set("rolled_back", result.rolled_back);
    context.console.print_json(json);
  } else if (arguments.has("dry-run")) {
    for (const std::string& step : result.steps.empty() ? Strings{"# nothing to do"} : result.steps)
      context.console.print(step);
  } else {
    if (result.ok) show_link(context, arguments, linker.link());
    if (result.report) print_report(context, *result.report, link::Linker::criteria());
  }
  if (!result.ok)
    context.console.warn(fmt::format("that did not verify, so {}{}", linker.link(),
                                     result.rolled_back ? " is back as it was" : " was left as it is"));
  if (!result.listed_ahead.empty())
    context.console.warn(
        fmt::format("{} lists another toolkit ahead of every file that cudaenv could add; take that line "
                    "out, or move it to the end",
                    result.listed_ahead));
}

int run_link(Context& context, const Arguments& arguments) {
  const fs::path path = absolute_path(arguments.has("path") ? arguments.get("path") : link::default_link);
  if (arguments.has("undo") && !arguments.operands.empty())
    throw bad_input("--undo takes no request", "give one or the other");
  if (!arguments.has("undo") && arguments.operands.empty()) return show_link(context, arguments, path);

  const link::Linker linker(path, context.environment);
  const link::LinkOptions options{arguments.has("move-aside"), arguments.has("allow-user-owned"),
                                  arguments.has("dry-run")};
  std::optional<toolkit::Combination> combination;
  if (!arguments.has("undo"))
    combination = link::combination_to_link(arguments.operands, context.environment, linker.is_default());
  if (!options.dry_run && !linker.has_permission())
    return explain_permission(context, arguments, linker, combination);
  const link::LinkResult result =
      combination ? linker.point_at(*combination, options) : linker.undo(options.dry_run);
  print_result(context, arguments, linker, result);
  return result.ok ? exit_done : exit_failed;
}

}  // namespace

Command link_command() {
  return {.name = "link",
          .operands = "[REQUEST | PATH]",
          .summary = "Show or switch /usr/local/cuda",
          .options = {{"path", "LINK", "this link instead"},
                      {"undo", "", "put back what was there before the last switch"},
                      {"move-aside", "", "rename a real folder at that path to cuda-X.Y"},
                      {"allow-user-owned", "", "accept a toolkit that users can change, or cannot read"},
                      {"dry-run", "", "only print the steps"},
                      json_option()},
          .completes = Completes::requests,
          .most_operands = any_number,
          .run = run_link};
}

}  // namespace cudaenv::cli
