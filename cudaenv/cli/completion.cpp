// cudaenv complete WORD... prints the candidates for the last word, or `:files` or `:folders`.

#include "cli/context.hpp"
#include "cli/table.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

Strings requests(Context& context, bool addons_only) {
  Strings found = addons_only ? Strings() : Strings{"auto", "latest", "system"};
  for (const toolkit::Install& install : context.registry.entries()) {
    if (!addons_only && install.is_toolkit()) append(found, {install.release.string(), install.name});
    for (const std::string_view component : toolkit::addon_components()) {
      if (addons_only && install.has(component))
        found.push_back(fmt::format("{}={}", component, install.version_of(component).release()));
    }
  }
  return found;
}

Strings operands(Context& context, Completes kind, bool is_first) {
  Strings found;
  switch (kind) {
    case Completes::requests:
      return requests(context, !is_first);
    case Completes::names:
      for (const toolkit::Install& install : context.registry.entries()) found.push_back(install.name);
      break;
    case Completes::shells:
      return {"bash", "zsh", "fish", "tcsh"};
    case Completes::tools:
      found = {"nvcc", "ptxas", "cuobjdump", "nvlink"};
      for (const toolkit::LibraryInfo& library : toolkit::known_libraries())
        found.emplace_back(library.component);
      break;
    case Completes::files:
      return {":files"};
    case Completes::folders:
      return {":folders"};
    case Completes::nothing:
      break;
  }
  return found;
}

Strings candidates(Context& context, const Strings& words) {
  Strings found;
  if (words.size() <= 1 || (words.size() == 2 && words[0] == "help")) {
    for (const Command& command : all_commands()) found.push_back(command.name);
    return found;
  }
  const std::optional<Command> command = find_command(words[0]);
  if (!command) return {};
  const Option* awaiting_value = nullptr;
  bool is_first = true;
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i] == "--") return {":files"};
    if (awaiting_value == nullptr && !words[i].starts_with('-')) is_first = false;
    const auto option = std::ranges::find(command->options, after(words[i], "--"), &Option::name);
    awaiting_value = option != command->options.end() && !option->value.empty() ? &*option : nullptr;
  }
  if (awaiting_value != nullptr)
    return contains(awaiting_value->value, "|") ? split(awaiting_value->value, '|') : Strings{":files"};
  if (!words.back().starts_with('-')) return operands(context, command->completes, is_first);
  for (const Option& option : command->options) found.push_back("--" + option.name);
  found.emplace_back("--help");
  return found;
}

}  // namespace

int run_completion(Context& context, const Strings& words) {
  Strings found = candidates(context, words);
  std::erase_if(found, [&](const std::string& word) {
    return !word.starts_with(':') && !words.empty() && !word.starts_with(words.back());
  });
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const std::string& word : found) context.console.print(word);
  return exit_done;
}

}  // namespace cudaenv::cli
