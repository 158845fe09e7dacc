#include "base/writing.hpp"
#include "cli/commands.hpp"
#include "cli/describing.hpp"
#include "dialect/modulefile.hpp"
#include "selection/pairing.hpp"

namespace cudaenv::cli {
namespace {

bool is_ours(const fs::path& file) { return contains(read_or_empty(file, 256), dialect::modulefile_mark); }

/// Modules are loaded by other people in other shells, so only the folders to look for a compiler carry over.
Environment plain_environment(const Environment& environment) {
  Environment plain;
  for (const char* name : {"PATH", "HOME", "CUDAENV_ROOT", "CUDAENV_SITE"})
    plain.set(name, environment.find(name));
  return plain;
}

int run_modules(Context& context, const Arguments& arguments) {
  const fs::path tree = absolute_path(arguments.operands[0]);
  Places places = context.places;
  registry::Registry shared(context.registry.site().installs());
  registry::Registry& registry = arguments.has("site") ? shared : context.registry;
  std::optional<ReadableByAll> readable;
  if (arguments.has("site")) {
    readable.emplace();
    // Others cannot read the administrator's home, so the views go beside the modules.
    places = {.root = tree / ".cudaenv", .site = places.site, .temporary = places.temporary};
    if (!is_plain_path(tree))
      throw bad_input(fmt::format("nvcc cannot work under a path like {}", tree),
                      "choose one without any of :;$\"`\\");
  }
  std::vector<toolkit::Install> toolkits = registry.all_current();
  std::erase_if(toolkits, [](const toolkit::Install& install) {
    return !install.is_toolkit() || install.missing || !selection::runs_on(install, host_processor());
  });
  if (toolkits.empty())
    throw Error("there is no toolkit to write a module for",
                arguments.has("site") ? "run `cudaenv scan --site`" : "run `cudaenv scan`");
  std::ranges::sort(toolkits, [](const toolkit::Install& left, const toolkit::Install& right) {
    return selection::ranks_above(left, right, {});
  });

  std::map<std::string, std::string> files;
  std::map<std::string, std::string> names;
  for (const toolkit::Install& toolkit : toolkits) {
    const std::string release = toolkit.release.string();
    const std::string version =
        files.contains(release) ? fmt::format("{}-{}", release, toolkit.name) : release;
    dialect::Exports exports = activation::prepare_activation(selection::pair_addons(toolkit, {}, registry),
                                                              plain_environment(context.environment), places,
                                                              registry::Libs::toolkit, std::nullopt)
                                   .exports;
    exports.values[selection::version_variable] = toolkit.name;
    files[version] = dialect::render_tcl(exports, headline(toolkit, {}));
    files[version + ".lua"] = dialect::render_lmod(exports, headline(toolkit, {}));
    names["cuda/" + version] = toolkit.name;
  }

  const fs::path folder = tree / "cuda";
  for (const auto& [name, code] : files) {
    if (is_present(folder / name) && !is_ours(folder / name))
      throw Error(fmt::format("{} is not cudaenv's, and nothing was written", folder / name),
                  "choose another folder");
  }
  make_folders(folder);
  for (const auto& [name, code] : files) write_atomically(folder / name, code);
  for (const std::string& name : list_names(folder)) {
    if (!files.contains(name) && is_ours(folder / name)) remove_tree(folder / name);
  }
  if (arguments.has("site")) {
    context.warn_if_closed(folder / files.begin()->first);
    for (const toolkit::Install& toolkit : toolkits) context.warn_if_closed(toolkit.root);
  }
  Value listed = Value::list();
  std::vector<Row> rows;
  for (const auto& [module, toolkit] : names) {
    listed.push(Value::table({{"module", module}, {"toolkit", toolkit}}));
    rows.push_back({{module}, {toolkit}});
  }
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"modules", listed}}));
  } else {
    context.console.print_table(rows);
  }
  context.console.warn(fmt::format("`module use {}` offers them", dialect::quote_if_needed(tree.string())));
  return exit_done;
}

}  // namespace

Command modules_command() {
  return {.name = "modules",
          .operands = "DIR",
          .summary = "Write a Lua and a Tcl modulefile for every toolkit",
          .options = {site_option(), json_option()},
          .completes = Completes::folders,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_modules};
}

}  // namespace cudaenv::cli
