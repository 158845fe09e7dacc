#include "cli/report_output.hpp"
#include "link/candidates.hpp"
#include "link/linker.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::cli {

struct Link : Command {
  std::string path = link::default_link;
  link::LinkOptions options;
  bool undo = false;

  void add_options(CLI::App& app) {
    CLI::Option* target = app.add_option("REQUEST|PATH", request, "what to point it at");
    app.add_option("--path", path, "this link instead")->option_text("LINK");
    app.add_flag("--undo", undo, "put back what was there before the last switch")->excludes(target);
    app.add_flag("--move-aside", options.move_aside, "rename a real folder at that path to cuda-X.Y");
    app.add_flag("--allow-user-owned", options.allow_user_owned,
                 "accept a toolkit that users can change, or cannot read");
    app.add_flag("--dry-run", options.dry_run, "only print the steps");
    add_shared(app, {json_flag});
  }

  void show() const {
    using Type = link::LinkState::Type;
    const link::LinkState state = link::LinkState::of(path);
    const fs::path real = real_path(path);
    Version release = is_file(real / toolkit::view_mark) ? Version::first_dotted(name_of(real)) : Version();
    for (const Install& install : toolkit::read_installs(real)) release = std::max(release, install.release);
    std::string type = is_present(path) ? "file" : "absent";
    if (state.type == Type::folder) type = "directory";
    if (state.type == Type::link) type = state.group.empty() ? "symlink" : "alternatives";
    const std::string mode = state.automatic ? "auto" : "manual";
    if (json)
      return print_json({{"path", path},
                         {"type", type},
                         {"target", text_or_null(state.target.string())},
                         {"version", text_or_null(release.string())},
                         {"mode", state.group.empty() ? Json() : Json(mode)}});
    const std::string holds =
        release.empty() ? (real.empty() ? "which is missing" : "no toolkit") : "CUDA " + release.string();
    if (state.type == Type::absent) return print(path + " does not exist");
    if (state.type != Type::link) return print("{} is a real {} ({})", path, type, holds);
    print("{} -> {} ({}), {}", path, state.target, holds,
          state.group.empty()
              ? "a plain symlink"
              : fmt::format("managed by update-alternatives (group {}, {} mode)", state.group, mode));
  }

  /// Root's PATH and registry are not the user's, so the line names everything by its path.
  void explain_permission(const link::Linker& linker, const std::optional<toolkit::Combination>& wanted) {
    exit_code = exit_failed;
    warn("you may not change {}", linker.link());
    Strings line{"sudo", this_program().string(), "link"};
    if (wanted) {
      warn("for this shell alone, with no root: cudaenv use {}", wanted->toolkit.release);
      line.push_back(wanted->toolkit.root.string());
      if (wanted->toolkit.layout == toolkit::Layout::wheels) line.push_back(wanted->toolkit.release.string());
      std::ranges::copy_if(request, std::back_inserter(line), selection::is_addon_word);
    }
    if (!linker.is_default()) append(line, {"--path", linker.link().string()});
    if (undo) line.emplace_back("--undo");
    if (options.move_aside) line.emplace_back("--move-aside");
    if (options.allow_user_owned) line.emplace_back("--allow-user-owned");
    warn("for everyone: " + dialect::command_line(line));
    const std::string obstacle = wanted && !options.allow_user_owned ? linker.obstacle(*wanted) : "";
    if (!obstacle.empty()) warn("that will also need --allow-user-owned, since " + obstacle);
  }

  void print_result(const link::LinkResult& result) const {
    if (json) {
      print_json(
          result.report ? json_of(*result.report, result.ok, {}, environment) : Json{{"ok", result.ok}},
          {{"steps", result.steps}, {"rolled_back", result.rolled_back}});
    } else if (options.dry_run) {
      for (const std::string& step : result.steps.empty() ? Strings{"# nothing to do"} : result.steps)
        print(step);
    } else {
      if (result.ok) show();
      if (result.report) print_report(*result.report, link::Linker::criteria(), places);
    }
    if (!result.ok)
      warn("that did not verify, so {} {}", path,
           result.rolled_back ? "is back as it was" : "was left as it is");
    if (!result.listed_ahead.empty())
      warn(
          "{} lists another toolkit ahead of every file that cudaenv could add; take that line out, or move "
          "it to the end",
          result.listed_ahead);
  }

  void run() {
    path = absolute_path(path).string();
    if (!undo && request.empty()) return show();
    const link::Linker linker(path, environment);
    std::optional<toolkit::Combination> wanted;
    if (!undo) wanted = link::combination_to_link(request, environment, linker.is_default());
    if (!options.dry_run && !linker.has_permission()) return explain_permission(linker, wanted);
    const link::LinkResult result = wanted ? linker.point_at(*wanted, options) : linker.undo(options.dry_run);
    print_result(result);
    if (!result.ok) exit_code = exit_failed;
  }
};

const CommandInfo link_command = command<Link>("link", "Show or switch /usr/local/cuda", "cudaenv link",
                                               "sudo cudaenv link 12.4", "sudo cudaenv link --undo");

}  // namespace cudaenv::cli
