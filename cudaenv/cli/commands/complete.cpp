#include "cli/commands.hpp"

namespace cudaenv::cli {

/// Reads the command tree. An operand's name says what to offer for it, and `a|b` lists an option's values.
struct Complete : Command {
  Strings typed;

  void add_options(CLI::App& app) {
    app.add_option("WORD", typed, "the words after `cudaenv`, up to the cursor");
  }

  Strings values_of(const CLI::Option& option, bool is_first) {
    const std::string name = option.get_name();
    if (contains(option.get_option_text(), "|")) return split(option.get_option_text(), '|');
    if (is_one_of(name, {"DIR", "PATH"})) return {":folders"};
    Strings found;
    if (name == "TOOL-OR-LIBRARY") {
      found = {"nvcc", "ptxas", "cuobjdump", "nvlink"};
      for (const auto& library : toolkit::known_libraries()) found.emplace_back(library.component);
    } else if (name == "NAME") {
      for (const Install& install : registry.entries()) found.push_back(install.name);
    } else if (!name.starts_with("REQUEST")) {
      found = {":files"};
    } else if (is_first) {
      found = {"auto", "latest", "system"};
      for (const Install& install : registry.entries()) {
        if (install.is_toolkit()) append(found, {install.release.string(), install.name});
      }
    } else {
      for (const Install& install : registry.entries()) {
        for (const std::string& addon : toolkit::addon_components()) {
          if (install.has(addon))
            found.push_back(fmt::format("{}={}", addon, install.version_of(addon).release()));
        }
      }
    }
    return found;
  }

  Strings candidates() {
    const CommandTree tree(*this, typed[0]);
    Strings found;
    if (typed.size() == 1 || (typed.size() == 2 && typed[0] == "help")) {
      for (const CLI::App* command : tree.app.get_subcommands({})) {
        if (!command->get_group().empty()) found.push_back(command->get_name());
      }
    }
    if (typed.size() == 1 || tree.chosen == nullptr) return found;
    const CLI::Option* awaited = nullptr;
    bool is_first = true;
    for (const std::string& word : std::span(typed).subspan(1, typed.size() - 2)) {
      if (word == "--") return {":files"};
      if (awaited == nullptr && !word.starts_with('-')) is_first = false;
      awaited = word.starts_with("--") ? tree.chosen->get_option_no_throw(word) : nullptr;
      if (awaited != nullptr && awaited->get_expected_min() == 0) awaited = nullptr;
    }
    if (awaited != nullptr) return values_of(*awaited, true);
    for (const CLI::Option* option : tree.chosen->get_options()) {
      if (!typed.back().starts_with('-') && option->get_positional()) return values_of(*option, is_first);
      if (typed.back().starts_with('-')) found.push_back(option->get_name());
    }
    return found;
  }

  void run() {
    if (typed.empty()) typed = {""};
    const Strings found = candidates();
    for (const std::string& word : std::set(found.begin(), found.end())) {
      if (word.starts_with(':') || word.starts_with(typed.back())) print(word);
    }
  }
};

const CommandInfo complete_command =
    command<Complete>("complete", "Print the candidates for the last word, or `:files` or `:folders`");

}  // namespace cudaenv::cli
