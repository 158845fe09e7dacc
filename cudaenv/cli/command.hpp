#pragma once

#include <CLI/CLI.hpp>

#include "cli/describing.hpp"
#include "install/source.hpp"

namespace cudaenv::cli {

using compat::Gpus;
using install::InstallContext;
using registry::Merged;
using registry::Store;

struct Command;

/// An option that several commands take. It sets a member of Command.
using SharedOption = void(CLI::App& app, Command& command);
SharedOption request_operand, libs_option, python_option, gpu_option, site_flag, json_flag, from_option,
    mirror_option, profile_option;

/// The shared options, and what they come to. A command derives from this, adds its own options as
/// members, and has two functions: `void add_options(CLI::App&)` and `void run()`.
struct Command : Context {
  Strings request;
  std::optional<Libs> libs;
  std::string python_path;
  Strings gpus;
  bool site = false;
  bool json = false;
  std::string source;
  std::string mirror;
  std::optional<selection::Profile> profile;
  Strings program;  ///< The command line that will be run.
  int exit_code = exit_done;

  void add_shared(CLI::App& app, std::initializer_list<SharedOption*> options) {
    for (SharedOption* add : options) add(app, *this);
  }

  Request parsed_request() const { return selection::parse_request(join(request, " ")); }
  /// The interpreter that --python names, else the one of the program to run, else the first on PATH.
  std::optional<Python> python() const;
  /// By --gpu, CUDAENV_GPU or the setting; empty when the work is for this machine's own.
  Gpus named_gpus() const { return registry::named_gpus(join(gpus, ","), environment, places); }
  activation::SwitchOptions switch_options(Depth depth) const {
    return {request, libs, python(), !python_path.empty(), depth};
  }
  /// For the request, or else the standing one.
  SwitchPlan plan_to(Depth depth) {
    return plan_switch(switch_options(depth), environment, places, registry);
  }

  /// The site's store under --site, else the user's.
  Store store_to_change() const;
  std::vector<Merged> record(const std::vector<Install>& found);
  InstallContext install_context(const fs::path& state) const;
};

/// For what is meant for everyone: says so if other users cannot reach or read it.
void warn_if_closed(const fs::path& path);

/// A file of any kind, since `<(make 2>&1)` is a pipe; or stdin for `-`.
Descriptor open_input(const std::string& name);

/// What is known of a command without building its options.
struct CommandInfo {
  const char* names;  ///< With any aliases, separated by commas.
  const char* summary;
  std::array<const char*, 3> examples;
  Action (*set_up)(CLI::App& app, const Context& context);
};

template <typename Derived, typename... Text>
constexpr CommandInfo command(const char* names, const char* summary, Text... examples) {
  const auto set_up = [](CLI::App& app, const Context& context) -> Action {
    const auto made = std::make_shared<Derived>(Derived{{context}});
    made->add_options(app);
    return [made] {
      made->run();
      return made->exit_code;
    };
  };
  return {names, summary, {examples...}, set_up};
}

}  // namespace cudaenv::cli
