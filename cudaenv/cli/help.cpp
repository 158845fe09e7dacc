#include "cli/help.hpp"

#include "cli/table.hpp"
#include "registry/names.hpp"

namespace cudaenv::cli {
namespace {

constexpr std::string_view request_help = R"(
A REQUEST is 12, 12.4, 12.4.1, a name from `cudaenv list`, latest, auto (what your Python
framework was built for) or system (no switch), then perhaps cudnn=8.9 and nccl=2.26.
)";

}  // namespace

std::string overview() {
  std::string text =
      "Switch between CUDA toolkits, and prove the switch.\n\nUsage: cudaenv COMMAND [ARGUMENT...]\n\n";
  for (const Command& command : all_commands())
    text += fmt::format("  {}{}\n", pad(command.name, 11), command.summary);
  return fmt::format("{}{}`cudaenv COMMAND --help` lists a command's options; `man cudaenv` has the rest.\n",
                     text, request_help);
}

std::string help_for(const Command& command) {
  std::string text = fmt::format("{}.\n\nUsage: cudaenv {}{}{}{}\n", command.summary, command.name,
                                 command.options.empty() ? "" : " [OPTION...]",
                                 command.operands.empty() ? "" : " ", command.operands);
  if (!command.aliases.empty())
    text += fmt::format("Also:  cudaenv {}\n", join(command.aliases, ", cudaenv "));
  if (!command.options.empty()) text += '\n';
  for (const Option& option : command.options) {
    const std::string usage = fmt::format("--{} {}", option.name, option.value);
    text += fmt::format("  {}{}\n",
                        usage.size() < 27 ? pad(usage, 27) : fmt::format("{}\n{}", usage, pad("", 29)),
                        option.help);
  }
  return contains(command.operands, "REQUEST") ? fmt::format("{}{}", text, request_help) : text;
}

std::string suggestion_for(const std::string& word) {
  if (registry::version_spelled(word)) return fmt::format("to switch, type `cudaenv use {}`", word);
  for (const Command& command : all_commands()) {
    const bool alike = word.size() >= 3 && (command.name.starts_with(word.substr(0, 3)) ||
                                            std::ranges::is_permutation(word, command.name));
    if (alike) return fmt::format("did you mean `{}`?", command.name);
  }
  return "`cudaenv --help` lists the commands";
}

}  // namespace cudaenv::cli
