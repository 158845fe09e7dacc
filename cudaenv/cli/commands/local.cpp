#include "base/writing.hpp"
#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Local : Command {
  bool unset = false;
  bool force = false;

  void add_options(CLI::App& app) {
    add_shared(app, {request_operand});
    app.add_flag("--unset", unset, "remove this folder's pin")->excludes("REQUEST");
    app.add_flag("--force", force, "pin a version that is not installed yet");
  }

  void pin(const fs::path& file) {
    const Request wanted = parsed_request();
    std::optional<Selection> found;
    try {
      // `auto` is about whichever environment is active later.
      if (!force && wanted.type != Request::Type::automatic) found = plan_to(Depth::select).selection;
    } catch (const Error& error) {
      throw Error(error.what(), error.next_step() + "; --force pins it anyway", error.kind());
    }
    write_pin(file, wanted);
    print("Pinned {} in {}{}", wanted.text(), places.show(file),
          found ? ": " + headline(found->toolkit(), places) : "");
  }

  void run() {
    const fs::path here = selection::shell_folder(environment);
    if (!same_file(here, ".")) throw Error("this folder has been deleted", "change to one that exists");
    const fs::path file = here / selection::pin_name;
    if (is_folder(file) && !is_link(file)) throw Error(file.string() + " is a folder", "move it away first");
    if (unset) {
      const bool existed = is_present(file);
      remove_tree(file);
      return print((existed ? "Removed " : "There is no ") + places.show(file));
    }
    if (!request.empty()) return pin(file);
    const fs::path nearest = nearest_pin();
    if (nearest.empty())
      throw Error("there is no .cuda-version here or above", "`cudaenv local VERSION` writes one");
    print(selection::read_pin(nearest).text());
  }
};

const CommandInfo local_command = command<Local>("local,pin", "Pin this folder's version in .cuda-version",
                                                 "cudaenv local 12.4", "cudaenv local --unset");

}  // namespace cudaenv::cli
