#pragma once

// One file a topic. A rule is a pure function from the facts to findings: what it must look up, gather/ puts
// into the facts. The unit tests hold this folder to that.

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv::doctor {

using enum Severity;
using dialect::command_line;

/// Lines, paths and lists of either. It leaves out what is empty or repeated.
struct Evidence {
  Strings lines;

  template <typename... Items>
  Evidence(const Items&... items) {
    (add(items), ...);
  }
  void add(const fs::path& line) {
    if (!line.empty()) add_once(lines, line.string());
  }
  template <typename Item>
  void add(const std::vector<Item>& items) {
    for (const Item& item : items) add(item);
  }
};

struct Fix {
  std::string command;
  std::string download;  ///< `NAME from PAGE`, when the command takes a file that the user must fetch.

  Fix(std::string text = {}) : command(std::move(text)) {}
};

/// Collects what the rules find.
struct Reporter {
  Findings findings;

  Finding& operator()(Severity severity, const std::string& code, std::string message,
                      const Evidence& evidence, const Fix& fix = {}, const Strings& leads_to = {}) {
    if (!fix.download.empty()) message += ". First download " + fix.download + " into this folder";
    return findings.emplace_back(Finding{code, severity, message, evidence.lines, fix.command, leads_to});
  }
};

/// The rules of one file, by when they run.
struct Topic {
  std::initializer_list<void (*)(const Facts&, Reporter&)> always;
  std::initializer_list<void (*)(const Facts&, Reporter&)> with_nvcc;
  std::initializer_list<void (*)(const Facts&, const Import&, Reporter&)> for_each_framework;
};
extern const Topic driver_rules, variable_rules, choice_rules, contents_rules, compiler_rules,
    architecture_rules, library_rules, import_rules, package_rules;

/// A fault that only a build would meet is a note until there is a sign of one.
inline Severity once_compiled(const Facts& facts, Severity severity) {
  return facts.sign_of_compiling.empty() ? note : severity;
}

// The commands and the evidence that rules share. Every word from outside is quoted.

/// Sets a variable in the caller's shell, or with an empty value unsets it.
std::string set_variable(const Facts& facts, const std::string& name, const std::string& value);
/// Takes off LD_LIBRARY_PATH the entries that lead to these folders.
std::string drop_folders(const Facts& facts, const Paths& folders);
std::string put_first(const Facts& facts, const std::string& name, const fs::path& folder);

/// The best toolkit on this machine that passes, or null.
const KnownInstall* best_toolkit(const Facts& facts, const ToolkitFilter& wanted);
/// The newest CUDA that the driver runs in full; with no driver, the newest of all.
Version newest_for_driver(const Facts& facts);

/// Switches the caller's shell, with or without the hook.
std::string switch_to(const Facts& facts, const Strings& request);
std::string switch_to(const Facts& facts, const Install& toolkit);
/// Installs a release with its compiler.
Fix install_toolkit(const Version& release);
/// Switches to the best toolkit that passes, or else installs `release` first.
Fix switch_or_install(const Facts& facts, const ToolkitFilter& wanted, const Version& release);
/// Gets libraries onto the search path, from an install that has them if there is one.
std::string supply_libraries(const Facts& facts, const Strings& names, const Version& cuda);
std::string pip(const Facts& facts, const Strings& arguments);
/// Installs the framework's build for a CUDA release.
std::string install_build(const Facts& facts, const Framework& framework, const Version& release);
/// With `sudo` unless this user may change the folder.
std::string as_owner_of(const Facts& facts, const fs::path& folder, const Strings& command);

/// The variable's value, and the start-up lines that put `part` into it.
Strings origin_of(const Facts& facts, const std::string& name, const fs::path& part = {});
/// The same for a library that the loader found.
Strings origin_of(const Facts& facts, const LibraryHit& hit);
/// `CUDA 12.4 (/usr/local/cuda-12.4)`
std::string describe(const Install& toolkit);

}  // namespace cudaenv::doctor
