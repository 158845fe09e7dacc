#include "cli/commands.hpp"
#include "cli/hook.hpp"
#include "registry/names.hpp"

namespace cudaenv::cli {
namespace {

// CLI11 splits a word in brackets as a list, and leaves a subcommand at `++` and mostly at `--`. A NUL in
// front, which no real argument can hold, hides a word from all that until its option takes the NUL off.
std::string shielded(const std::string& word) { return '\0' + word; }
std::string unshielded(const std::string& word) { return word.substr(word.starts_with('\0') ? 1 : 0); }

/// The words in reverse, as CLI11 takes them. What follows `--` goes to the operand COMMAND, if there is one.
Strings words_for(CLI::App& command, const Strings& words) {
  // The hidden commands pass words on, so all of theirs are literal.
  const auto dashes = command.get_group().empty() ? words.begin() : std::ranges::find(words, "--");
  Strings own(words.begin(), std::max(dashes, words.begin() + 1));
  Strings literal;
  if (dashes != words.end()) std::transform(dashes + 1, words.end(), std::back_inserter(literal), shielded);
  CLI::Option* program = command.get_option_no_throw("COMMAND");
  const bool wants_help = includes(own, "--help") || includes(own, "-h");
  const bool needs_program = program != nullptr && (program->get_required() || dashes != words.end());
  if (needs_program && literal.empty() && !(wants_help && (own.size() == 2 || dashes != words.end())))
    throw bad_input("the command to run must follow `--`",
                    "write it like `cudaenv " + own[0] + " 12.4 -- make`");
  if (wants_help) return {"--help", own[0]};

  for (CLI::Option* option : command.get_options()) {
    option->transform([option](const std::string& word) {
      if (word.empty() && option->nonpositional()) throw CLI::ValidationError("the value is empty");
      if (option->get_expected_min() == 0 && !is_one_of(word, {"true", "1"}))
        throw CLI::ValidationError("it takes no value");
      return unshielded(word);
    });
  }
  for (std::string& word : own) word = word.starts_with('[') || word == "++" ? shielded(word) : word;
  if (program == nullptr) {
    append(own, literal);
  } else if (!literal.empty()) {
    program->add_result(literal);
  }
  return {own.rbegin(), own.rend()};
}

std::string suggestion_for(const std::string& word, const CLI::App& app) {
  if (registry::version_spelled(word)) return "to switch, type `cudaenv use " + word + '`';
  for (const CLI::App* command : app.get_subcommands({})) {
    const std::string& name = command->get_name();
    const bool alike = name.starts_with(word.substr(0, 3)) || std::ranges::is_permutation(word, name);
    if (alike && word.size() >= 3 && !command->get_group().empty()) return "did you mean `" + name + "`?";
  }
  return "`cudaenv --help` lists the commands";
}

Action printing(const std::string& text) {
  return [text] {
    print_bytes(text);
    return exit_done;
  };
}

}  // namespace

Action parse_command_line(const Context& context, Strings words) {
  if (words.empty() || is_one_of(words[0], {"help", "--help", "-h"}))
    words = words.size() > 1 ? Strings{words[1], "--help"} : Strings{"--help"};
  CommandTree tree(context, words[0]);
  if (tree.chosen == nullptr && !is_one_of(words[0], {"--help", "--version", "-V"}))
    throw bad_input("there is no command `" + words[0] + '`', suggestion_for(words[0], tree.app));
  const std::string see_help = "see `cudaenv " + words[0] + " --help`";
  try {
    tree.app.parse(tree.chosen != nullptr ? words_for(*tree.chosen, words) : Strings{words[0]});
    return tree.run;
  } catch (const CLI::CallForHelp&) {
    return printing(tree.app.help());
  } catch (const CLI::CallForVersion& version) {
    return printing(fmt::format("{}\n", version.what()));
  } catch (const CLI::ExtrasError&) {
    const std::string extra = unshielded(tree.app.remaining(true).at(0));
    throw bad_input(fmt::format("`{}` did not expect `{}`", words[0], extra), see_help);
  } catch (const CLI::ParseError& error) {
    throw bad_input(error.what(), see_help);
  }
}

int run_command_line(Context& context, const Strings& words) {
  try {
    // The hook runs at prompts, so it does not pay for the command tree.
    if (!words.empty() && words[0] == "hook") return run_hook(context, {words.begin() + 1, words.end()});
    return parse_command_line(context, words)();
  } catch (const Error& error) {
    warn(error.one_line());
    return error.exit_code();
  } catch (const std::exception& error) {
    warn("unexpected failure: {}", error.what());
    return exit_failed;
  }
}

}  // namespace cudaenv::cli
