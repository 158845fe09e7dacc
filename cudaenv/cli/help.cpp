#include "cli/help.hpp"

#include "cli/table.hpp"
#include "registry/names.hpp"

namespace cudaenv {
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
    text += cat("  ", pad(command.name, 11), command.summary, '\n');
  return cat(text, request_help,
             "`cudaenv COMMAND --help` lists a command's options; `man cudaenv` has the rest.\n");
}

std::string help_for(const Command& command) {
  std::string text = cat(command.summary, ".\n\nUsage: cudaenv ", command.name,
                         command.options.empty() ? "" : " [OPTION...]", command.operands.empty() ? "" : " ",
                         command.operands, '\n');
  if (!command.aliases.empty()) text += cat("Also:  cudaenv ", join(command.aliases, ", cudaenv "), '\n');
  if (!command.options.empty()) text += '\n';
  for (const Option& option : command.options) {
    const std::string usage = cat("--", option.name, ' ', option.value);
    text += cat("  ", usage.size() < 27 ? pad(usage, 27) : cat(usage, '\n', pad("", 29)), option.help, '\n');
  }
  return contains(command.operands, "REQUEST") ? cat(text, request_help) : text;
}

std::string suggestion_for(const std::string& word) {
  if (version_spelled(word)) return cat("to switch, type `cudaenv use ", word, '`');
  for (const Command& command : all_commands()) {
    const bool alike = word.size() >= 3 && (command.name.starts_with(word.substr(0, 3)) ||
                                            std::ranges::is_permutation(word, command.name));
    if (alike) return cat("did you mean `", command.name, "`?");
  }
  return "`cudaenv --help` lists the commands";
}

}  // namespace cudaenv
