#include "cli/commands.hpp"

namespace cudaenv::cli {
namespace {

struct HelpFormatter : CLI::Formatter {
  /// CLI11's own differs among its releases, and the newer ones reflow the examples as a paragraph.
  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
    return fmt::format("{}.\n\nUsage: {} {}\n{}{}{}\n{}\n", app->get_description(), name,
                       trim(after(make_usage(app, ""), ":")), make_positionals(app), make_groups(app, mode),
                       make_subcommands(app, mode), trim(app->get_footer()));
  }
  /// The placeholder alone, with no C++ type.
  std::string make_option_opts(const CLI::Option* option) const override {
    return ' ' + option->get_option_text();
  }
  std::string make_option_usage(const CLI::Option* option) const override {
    if (option->get_name() != "COMMAND") return Formatter::make_option_usage(option);
    return option->get_required() ? "-- COMMAND..." : "[-- COMMAND...]";
  }
};

std::string request_help() {
  std::string text = R"(
A REQUEST says which CUDA toolkit you want: a version (12, 12.4 or 12.4.1), a name from `cudaenv list`,
latest, auto (the one that your Python framework was built for) or system (no switch).
Add-on libraries may follow it, with or without a version:)";
  for (const std::string& addon : toolkit::addon_components())
    text += fmt::format(" {}={}", addon, toolkit::library_info(addon)->addon->example);
  return text + '\n';
}

std::string footer_of(const CLI::App& command, const CommandInfo& info) {
  std::string text = contains(HelpFormatter().make_usage(&command, ""), "REQUEST") ? request_help() : "";
  text += "\nExamples:\n";
  for (const char* example : info.examples) text += example == nullptr ? "" : fmt::format("  {}\n", example);
  return text;
}

}  // namespace

CommandTree::CommandTree(const Context& context, const std::string& name) {
  app.set_help_flag();  // Else every command would build a copy.
  app.formatter(std::make_shared<HelpFormatter>())->require_subcommand(0, 1)->option_defaults()->take_last();
  for (const char* key : {"Positionals", "POSITIONALS"}) app.get_formatter()->label(key, "Arguments");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const auto& [heading, commands] : commands_by_task()) {
    for (const CommandInfo& info : commands) {
      const Strings names = split(info.names, ',');
      CLI::App* command = app.add_subcommand(names[0], info.summary)->group(heading);
      for (std::size_t i = 1; i < names.size(); ++i) command->alias(names[i]);
      if (!includes(names, name)) continue;
      chosen = command;
      run = info.set_up(*command, context);
      command->footer([command, info] { return footer_of(*command, info); });
    }
  }
  (chosen != nullptr ? chosen : &app)->set_help_flag("-h,--help", "show this help");
  if (chosen != nullptr) return;
  app.set_version_flag("-V,--version", "cudaenv " CUDAENV_RELEASE)->description("show the release");
  app.footer(request_help() +
             "\n`cudaenv COMMAND --help` has options and examples; `man cudaenv` has the rest.\n");
}

}  // namespace cudaenv::cli
