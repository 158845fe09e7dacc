#include "base/error.hpp"
#include "base/value.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "doctor/loading.hpp"
#include "doctor/toolkits.hpp"

namespace cudaenv::cli {
namespace {

constexpr std::size_t most_symbols_shown = 20;

struct Answer {
  fs::path subject;
  std::vector<loader::Load> loads;  ///< Without the program and the subject.
  std::vector<loader::Unresolved> unresolved;
};

void check_loadable(const fs::path& path) {
  const loader::MappedFile file(path);
  const loader::Elf elf(file.bytes());
  if (file.bytes().starts_with("#!"))
    throw bad_input(fmt::format("{} is a script", path),
                    "name the program that it runs, or a Python package such as torch");
  if (!elf.valid())
    throw bad_input(fmt::format("{} cannot be read as a 64-bit program or library", path),
                    "give one of those, or a Python package");
  if (elf.processor() != host_processor())
    throw bad_input(fmt::format("{} is for another processor", path), "ask on a machine that can run it");
  if (elf.truncated()) throw bad_input(fmt::format("{} is truncated", path), "install it again");
}

/// A file that is there, else a package, else a program on PATH, else a library by its name.
fs::path subject_named(const std::string& name, const Environment& environment,
                       const std::optional<python::Python>& python) {
  const fs::path package = python && !is_file(name) ? doctor::find_package(name, *python) : fs::path();
  for (const fs::path& found :
       {package, is_present(name) ? absolute_path(name) : fs::path(), environment.find_typed_program(name),
        loader::LibrarySearch(environment).find(name)}) {
    if (!found.empty() && !name.empty()) return found;
  }
  throw bad_input(fmt::format("there is no file, program, library or Python package called `{}`", name),
                  "give a path, or choose another Python with --python");
}

Answer answer_for(const Context& context, const Arguments& arguments) {
  const std::optional<python::Python> python = context.python(arguments);
  Answer answer{subject_named(arguments.operands[0], context.environment, python)};
  if (is_folder(answer.subject) && !python)
    throw bad_input(fmt::format("{} is a folder, and there is no Python to load it", answer.subject),
                    "name a file in it, or give --python");
  if (!is_folder(answer.subject)) check_loadable(answer.subject);
  const auto plan = is_folder(answer.subject)
                        ? doctor::plan_of_package(answer.subject, context.environment, *python)
                        : doctor::plan_of_file(answer.subject, context.environment, python);
  answer.loads.assign(plan->loads().begin() + 1, plan->loads().end());
  std::erase_if(answer.loads, [&](const loader::Load& load) { return same_file(load.path, answer.subject); });
  answer.unresolved = doctor::unresolved_in(*plan);
  return answer;
}

bool fails(const loader::Load& load) { return load.path.empty() || !load.damage.empty(); }

/// Only the first few are looked up, since each costs a pass over every toolkit.
Strings owners_of(const Answer& answer, std::size_t index, const doctor::KnownInstalls& installs) {
  const loader::Unresolved& symbol = answer.unresolved[index];
  return index < most_symbols_shown ? doctor::names_of(installs.with_symbol(symbol.name(), symbol.library))
                                    : Strings();
}

Value answer_json(const Answer& answer, const doctor::KnownInstalls& installs, bool ok) {
  Value libraries = Value::list();
  for (const loader::Load& load : answer.loads) {
    Value losers = Value::list();
    for (const loader::LibraryHit& loser : load.losers)
      losers.push(Value::table({{"path", real_path(loser.path).string()}, {"via", to_string(loser.rule)}}));
    libraries.push(Value::table(
        {{"soname", load.name},
         {"path", Value::text_or_null(real_path(load.path).string())},
         {"via", load.path.empty() ? Value() : to_string(load.by_path ? loader::Rule::preload : load.rule)},
         {"by_path", load.by_path},
         {"cuda", doctor::is_cuda_library(load.name)},
         {"needed_by", real_path(load.needed_by).string()},
         {"losers", losers},
         {"damage", Value::text_or_null(load.damage)},
         {"found_in",
          Value::list_of(fails(load) ? doctor::names_of(installs.with_library(load.name)) : Strings())}}));
  }
  Value missing = Value::list();
  for (std::size_t i = 0; i < answer.unresolved.size(); ++i) {
    const loader::Unresolved& symbol = answer.unresolved[i];
    missing.push(Value::table({{"symbol", Value::text_or_null(symbol.symbol)},
                               {"version", Value::text_or_null(symbol.version)},
                               {"library", Value::text_or_null(symbol.library)},
                               {"needed_by", real_path(symbol.needed_by).string()},
                               {"found_in", Value::list_of(owners_of(answer, i, installs))}}));
  }
  return Value::table({{"ok", ok},
                       {"file", answer.subject.string()},
                       {"libraries", libraries},
                       {"missing_symbols", missing}});
}

std::string where_found(const Strings& owners) {
  return owners.empty() ? "" : "; it is in " + join(owners, ", ");
}

void print_answer(const Context& context, const Answer& answer, const doctor::KnownInstalls& installs,
                  bool all) {
  const auto show = [&](const fs::path& path) { return context.places.show(real_path(path)); };
  std::vector<Row> rows;
  for (const loader::Load& load : answer.loads) {
    const bool lacks_symbol = std::ranges::find(answer.unresolved, load.name, &loader::Unresolved::library) !=
                              answer.unresolved.end();
    if (load.path.empty()) {
      rows.push_back({{load.name},
                      {"missing", Colour::red},
                      {fmt::format("needed by {}{}", name_of(load.needed_by),
                                   where_found(doctor::names_of(installs.with_library(load.name))))}});
    } else if (all || fails(load) || lacks_symbol || doctor::is_cuda_library(load.name)) {
      rows.push_back({{load.name},
                      {load.by_path ? "by path" : std::string(to_string(load.rule)),
                       fails(load) ? Colour::red : Colour::green},
                      {fmt::format("{} {}", show(load.path), load.damage)}});
      for (const loader::LibraryHit& loser : load.losers)
        rows.push_back({{"  loses:"}, {std::string(to_string(loser.rule))}, {show(loser.path)}});
    }
  }
  const Console& console = context.console;
  console.print(context.places.show(answer.subject) +
                (rows.empty() ? " loads no CUDA library; nvcc links cudart statically by default" : ""));
  console.print_table(rows, "  ");
  for (std::size_t i = 0; i < std::min(answer.unresolved.size(), most_symbols_shown); ++i) {
    const loader::Unresolved& symbol = answer.unresolved[i];
    console.print(
        fmt::format("missing {}{}{}, needed by {}{}", symbol.symbol.empty() ? "version " : "symbol ",
                    symbol.name(), symbol.library.empty() ? "" : " in " + symbol.library,
                    name_of(symbol.needed_by), where_found(owners_of(answer, i, installs))),
        Colour::red);
  }
  if (answer.unresolved.size() > most_symbols_shown)
    console.print(
        fmt::format("and {} more, which --json lists", answer.unresolved.size() - most_symbols_shown));
}

int run_why(Context& context, const Arguments& arguments) {
  const Answer answer = answer_for(context, arguments);
  const doctor::KnownInstalls installs(context.environment);
  const bool ok = answer.unresolved.empty() && std::ranges::none_of(answer.loads, fails);
  if (arguments.has("json")) {
    context.console.print_json(answer_json(answer, installs, ok));
  } else {
    print_answer(context, answer, installs, arguments.has("all"));
  }
  return ok ? exit_done : exit_failed;
}

}  // namespace

Command why_command() {
  return {.name = "why",
          .operands = "FILE",
          .summary = "Show which CUDA libraries a program, a library or a Python package would load, and why",
          .options = {{"all", "", "the libraries that are not CUDA's too"}, python_option(), json_option()},
          .completes = Completes::files,
          .fewest_operands = 1,
          .most_operands = 1,
          .run = run_why};
}

}  // namespace cudaenv::cli
