#include "cli/parsing.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"

namespace cudaenv::cli {
namespace {

bool looks_like_option(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

Error misuse(const Command& command, const std::string& problem) {
  return bad_input(problem, fmt::format("see `cudaenv {} --help`", command.name));
}

void parse_options(const Command& command, Strings words, Arguments& arguments) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();  // Operands stay as typed; CLI11 would split one in brackets.
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      parser.add_flag("--" + option.name);
    } else {
      parser.add_option("--" + option.name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
  std::ranges::reverse(words);
  try {
    parser.parse(words);
  } catch (const CLI::ParseError& error) {
    throw misuse(command, error.what());
  }
  for (const Option& option : command.options) {
    const Strings& values = parser.get_option("--" + option.name)->results();
    if (values.empty()) continue;
    const bool is_list = option.value.ends_with(",...");
    const std::string value = is_list ? join(values, ",") : values.back();
    if (contains(option.value, "|") && !includes(split(option.value, '|'), value)) {
      throw misuse(command, fmt::format("--{} takes {}, not `{}`", option.name,
                                        replace_all(option.value, "|", ", "), value));
    }
    if (option.value.empty() && !is_one_of(value, {"", "true", "1"}))
      throw misuse(command, fmt::format("--{} takes no value", option.name));
    if (!option.value.empty() && value.empty())
      throw misuse(command, fmt::format("--{} needs a value", option.name));
    arguments.options[option.name] = value;
  }
  arguments.operands = parser.remaining();
  const auto unknown = std::ranges::find_if(arguments.operands, looks_like_option);
  if (unknown != arguments.operands.end())
    throw misuse(command, fmt::format("`{}` has no option {}", command.name, *unknown));
}

}  // namespace

Arguments parse_arguments(const Command& command, const Strings& words) {
  const auto divider = std::ranges::find(words, "--");
  const Strings own(words.begin(), divider);
  Arguments arguments;
  if (command.runs_a_command && divider == words.end() &&
      !(own.size() == 1 && is_one_of(own[0], {"--help", "-h"}))) {
    throw bad_input("the command to run must follow `--`",
                    fmt::format("write it like `cudaenv {} 12.4 -- make`", command.name));
  }
  if (includes(own, "--help") || includes(own, "-h")) {
    arguments.options["help"] = "";
    return arguments;
  }
  if (std::ranges::any_of(own, looks_like_option)) {
    parse_options(command, own, arguments);
  } else {
    arguments.operands = own;
  }
  if (divider != words.end())
    append(command.runs_a_command ? arguments.command : arguments.operands, {divider + 1, words.end()});

  if (command.runs_a_command && arguments.command.empty()) throw misuse(command, "no command follows `--`");
  if (arguments.operands.size() < command.fewest_operands)
    throw misuse(command, fmt::format("`{}` needs {}", command.name, command.operands));
  if (arguments.operands.size() > command.most_operands) {
    throw misuse(command, fmt::format("`{}` did not expect `{}`", command.name,
                                      arguments.operands[command.most_operands]));
  }
  return arguments;
}

}  // namespace cudaenv::cli
