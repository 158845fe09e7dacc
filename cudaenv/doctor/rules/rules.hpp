#pragma once

// One file a topic. A rule is a pure function from the facts to findings: what it must look up, gather/ puts
// into the facts. The unit tests hold this folder to that.

#include "doctor/finding.hpp"
#include "doctor/remedies/remedies.hpp"

namespace cudaenv::doctor {

using enum Severity;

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

/// Collects what the rules find.
struct Reporter {
  const Facts& facts;
  Findings findings;

  Finding& operator()(Severity severity, const std::string& code, std::string message,
                      const Evidence& evidence, const Remedy& remedy = {}, const Strings& leads_to = {}) {
    if (!remedy.download.empty()) message += ". First download " + remedy.download + " into this folder";
    if (!remedy.obstacle.empty()) message += ". " + remedy.obstacle;
    return findings.emplace_back(Finding{.code = code,
                                         .severity = severity,
                                         .message = std::move(message),
                                         .evidence = evidence.lines,
                                         .fix = remedy.text(facts.shell, facts.has_hook),
                                         .leads_to = leads_to,
                                         .remedy = remedy});
  }
};

/// The rules of one file, by when they run.
struct Topic {
  std::initializer_list<void (*)(const Facts&, Reporter&)> always;
  std::initializer_list<void (*)(const Facts&, Reporter&)> with_nvcc;
  std::initializer_list<void (*)(const Facts&, const Import&, Reporter&)> for_each_framework;
};
extern const Topic driver_rules, variable_rules, build_variable_rules, choice_rules, contents_rules,
    compiler_rules, architecture_rules, library_rules, import_rules, package_rules, native_file_rules,
    project_rules;

/// A fault that only a build would meet is a note until there is a sign of one.
inline Severity once_compiled(const Facts& facts, Severity severity) {
  return facts.sign_of_compiling.empty() ? note : severity;
}

/// The variable's value, and the start-up lines that put `part` into it.
Strings origin_of(const Facts& facts, const std::string& name, const fs::path& part = {});
/// The same for a library that the loader found.
Strings origin_of(const Facts& facts, const LibraryHit& hit);
/// Where libraries that the loader does not find are, and how to get them.
struct LostLibraries {
  std::string code;
  Strings evidence;
  Remedy remedy;
};
/// `cuda` is the release that they are wanted for, if that is known. `owner` is the package that asks.
LostLibraries trace_libraries(const Facts& facts, const Strings& names, const Version& cuda,
                              const Distribution* owner);
/// `needs libraries that the loader cannot find`, or the like for that code.
std::string what_is_lost(const std::string& code);
/// `CUDA 12.4 (/usr/local/cuda-12.4)`
std::string describe(const Install& toolkit);

}  // namespace cudaenv::doctor
