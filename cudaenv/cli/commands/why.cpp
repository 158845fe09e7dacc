#include "cli/commands.hpp"
#include "doctor/loading.hpp"
#include "doctor/toolkits.hpp"

namespace cudaenv::cli {

using loader::Load, loader::Unresolved;
constexpr std::size_t most_symbols_shown = 20;

struct Why : Command {
  std::string name;
  bool all = false;

  fs::path subject;
  std::vector<Load> loads;  ///< Without the program and the subject.
  std::vector<Unresolved> unresolved;
  std::optional<doctor::KnownInstalls> installs;

  void add_options(CLI::App& app) {
    app.add_option("FILE", name, "a program, a library or a Python package")->required();
    app.add_flag("--all", all, "the libraries that are not CUDA's too");
    add_shared(app, {python_option, json_flag});
  }

  /// Only the first few are looked up, since each costs a pass over every toolkit.
  Strings owners_of_symbol(std::size_t i) const {
    if (i >= most_symbols_shown) return {};
    return doctor::names_of(installs->with_symbol(unresolved[i].name(), unresolved[i].library));
  }
  Strings owners_of(const Load& load) const { return doctor::names_of(installs->with_library(load.name)); }
  static bool fails(const Load& load) { return load.path.empty() || !load.damage.empty(); }

  static void check_loadable(const std::string& path) {
    const loader::MappedFile file(path);
    const loader::Elf elf(file.bytes());
    if (file.bytes().starts_with("#!"))
      throw bad_input(path + " is a script", "name the program that it runs, or a Python package");
    if (!elf.valid())
      throw bad_input(path + " cannot be read as a 64-bit program or library",
                      "give one of those, or a Python package");
    if (elf.processor() != host_processor())
      throw bad_input(path + " is for another processor", "ask on a machine that can run it");
    if (elf.truncated()) throw bad_input(path + " is truncated", "install it again");
  }

  /// A file that is there, else a package, else a program on PATH, else a library by its name.
  fs::path subject_for(const std::optional<Python>& interpreter) const {
    const fs::path package =
        interpreter && !is_file(name) ? doctor::find_package(name, *interpreter) : fs::path();
    for (const fs::path& found :
         {package, is_present(name) ? absolute_path(name) : fs::path(), environment.find_typed_program(name),
          loader::LibrarySearch(environment).find(name)}) {
      if (!found.empty() && !name.empty()) return found;
    }
    throw bad_input("there is no file, program, library or Python package called `" + name + '`',
                    "give a path, or choose another Python with --python");
  }

  Json as_json(bool ok) const {
    Json libraries = Json::array();
    for (const Load& load : loads) {
      Json losers = Json::array();
      for (const loader::LibraryHit& loser : load.losers)
        losers.push_back({{"path", real_path(loser.path).string()}, {"via", to_string(loser.rule)}});
      const loader::Rule rule = load.by_path ? loader::Rule::preload : load.rule;
      libraries.push_back({{"soname", load.name},
                           {"path", text_or_null(real_path(load.path).string())},
                           {"via", load.path.empty() ? Json() : Json(to_string(rule))},
                           {"by_path", load.by_path},
                           {"cuda", doctor::is_cuda_library(load.name)},
                           {"needed_by", real_path(load.needed_by).string()},
                           {"losers", losers},
                           {"damage", text_or_null(load.damage)},
                           {"found_in", fails(load) ? owners_of(load) : Strings()}});
    }
    Json missing = Json::array();
    for (const Unresolved& symbol : unresolved)
      missing.push_back({{"symbol", text_or_null(symbol.symbol)},
                         {"version", text_or_null(symbol.version)},
                         {"library", text_or_null(symbol.library)},
                         {"needed_by", real_path(symbol.needed_by).string()},
                         {"found_in", owners_of_symbol(missing.size())}});
    return {{"ok", ok}, {"file", subject.string()}, {"libraries", libraries}, {"missing_symbols", missing}};
  }

  void print_answer() const {
    const auto show = [&](const fs::path& path) { return places.show(real_path(path)); };
    const auto needed = [](const fs::path& by, const Strings& owners) {
      return "needed by " + name_of(by) + (owners.empty() ? "" : "; it is in " + join(owners, ", "));
    };
    std::vector<Row> rows;
    for (const Load& load : loads) {
      const bool lacks_symbol = std::ranges::count(unresolved, load.name, &Unresolved::library) != 0;
      if (load.path.empty()) {
        rows.push_back({{load.name}, {"missing", Colour::red}, {needed(load.needed_by, owners_of(load))}});
      } else if (all || fails(load) || lacks_symbol || doctor::is_cuda_library(load.name)) {
        const std::string via(load.by_path ? "by path" : to_string(load.rule));
        rows.push_back({{load.name},
                        {via, fails(load) ? Colour::red : Colour::green},
                        {show(load.path) + ' ' + load.damage}});
        for (const loader::LibraryHit& loser : load.losers)
          rows.push_back({{"  loses:"}, {std::string(to_string(loser.rule))}, {show(loser.path)}});
      }
    }
    print(places.show(subject) +
          (rows.empty() ? " loads no CUDA library; nvcc links cudart statically by default" : ""));
    print_table(rows, "  ");
    for (std::size_t i = 0; i < std::min(unresolved.size(), most_symbols_shown); ++i) {
      const Unresolved& one = unresolved[i];
      print_in(Colour::red, fmt::format("missing {} {}{}, {}", one.symbol.empty() ? "version" : "symbol",
                                        one.name(), one.library.empty() ? "" : " in " + one.library,
                                        needed(one.needed_by, owners_of_symbol(i))));
    }
    if (unresolved.size() > most_symbols_shown)
      print("and {} more, which --json lists", unresolved.size() - most_symbols_shown);
  }

  void run() {
    const std::optional<Python> interpreter = python();
    subject = subject_for(interpreter);
    if (!is_folder(subject)) check_loadable(subject.string());
    if (is_folder(subject) && !interpreter)
      throw bad_input(subject.string() + " is a folder, and there is no Python to load it",
                      "name a file in it, or give --python");
    const auto plan = is_folder(subject) ? doctor::plan_of_package(subject, environment, *interpreter)
                                         : doctor::plan_of_file(subject, environment, interpreter);
    loads.assign(plan->loads().begin() + 1, plan->loads().end());
    unresolved = doctor::unresolved_in(*plan);
    installs.emplace(environment);
    std::erase_if(loads, [&](const Load& load) { return same_file(load.path, subject); });
    const bool ok = unresolved.empty() && std::ranges::none_of(loads, fails);
    json ? print_json(as_json(ok)) : print_answer();
    if (!ok) exit_code = exit_failed;
  }
};

const CommandInfo why_command =
    command<Why>("why", "Show which CUDA libraries a program or package would load, and why",
                 "cudaenv why ./my_app", "cudaenv why my_extension --python .venv");

}  // namespace cudaenv::cli
