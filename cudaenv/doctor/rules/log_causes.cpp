// From a log's messages to their causes. The log suggests, and the machine confirms or refutes.

#include "base/encoding.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/remedies/for_logs.hpp"
#include "doctor/rules/confirmations.hpp"
#include "doctor/rules/refutations.hpp"
#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

std::string log_line(const LogMatch& match) {
  return fmt::format("line {} of the log: {}", match.line, printable(match.text));
}

std::string meaning_of(const LogMatch& match) {
  return replace_all(match.family->meaning, "{}", match.subject);
}

/// The run that failed has cached its compilers and what variables told it, and the next would not look
/// again.
void clear_cmake_after_change(Finding& finding, const Facts& facts) {
  const auto changes_what_cmake_finds = [&](const Action& action) {
    return action.kind == Action::Kind::selection || action.kind == Action::Kind::variable ||
           includes(action.words, "link");
  };
  if (std::ranges::none_of(finding.remedy.actions, changes_what_cmake_finds)) return;
  for (const activation::StaleBuild& run : facts.failed_cmake_runs)
    finding.remedy = finding.remedy + Remedy::run(run.remedy);
  if (std::ranges::count(finding.remedy.actions, Action::Kind::selection, &Action::kind) > 0) {
    for (const Strings& command : facts.reconfiguring_commands)
      finding.remedy = finding.remedy + Remedy::run(command);
  }
  finding.fix = finding.remedy.text(facts.shell, facts.has_hook);
}

struct LogReading {
  const Facts& facts;
  Findings machine = diagnose(facts);
  Reporter report{facts};

  Finding& give(const LogMatch& match, const std::string& code, const std::string& advice, Evidence evidence,
                const Remedy& remedy) {
    if (!facts.sign_of_elsewhere.empty())
      evidence.add("not checked against the machine where it failed: " + facts.sign_of_elsewhere);
    Finding& finding = report(match.family->weak ? warning : error, code, meaning_of(match) + ". " + advice,
                              {log_line(match), evidence.lines}, remedy);
    if (finding.fix.empty())
      finding.next = match.family->next.empty() ? kind_of(code).next : match.family->next;
    return finding;
  }

  bool confirm(const LogMatch& match) {
    const std::size_t count = report.findings.size();
    for (std::size_t i = 0, root = 0; i < machine.size(); ++i) {
      if (machine[i].caused_by.empty()) root = i;
      if (!bears_out(machine[i], match, facts)) continue;
      for (Finding shown : {machine[root], machine[i]}) {
        shown.severity = match.family->weak ? std::min(shown.severity, warning) : error;
        shown.evidence.insert(shown.evidence.begin(), log_line(match));
        report.findings.push_back(std::move(shown));
      }
    }
    return report.findings.size() > count;
  }

  std::string refutation(const LogMatch& match, const std::string& code) const {
    if (match.family->unseen || !facts.sign_of_elsewhere.empty()) return {};
    const std::string name = match.library();
    if (code == "library-not-on-path" && match.family->about == Subject::linked)
      return facts.at(facts.toolkit_home / "lib64" / name).is_file ? "" : "the toolkit in use has no " + name;
    const bool only_lacks_switch =
        product_owning(name) != nullptr &&
        std::ranges::any_of(facts.installs, [&](const KnownInstall& one) { return one.has_library(name); });
    const bool is_nowhere = match.family->about == Subject::library && !match.addon().empty() &&
                            !only_lacks_switch && !facts.stray_copies.contains(name) &&
                            !facts.found_libraries.contains(name);
    return code == "library-not-on-path" && is_nowhere ? "no folder beside the search path has " + name
                                                       : refutation_of(code, facts);
  }

  static std::string advice_for(const LogMatch& match, const std::string& code) {
    const MessageFamily& family = *match.family;
    return code == family.causes[0] && !family.advice.empty() ? family.advice : kind_of(code).cause;
  }

  /// One rule for every library that did not load: is it here, and why was it not found?
  void trace_library(const LogMatch& match, std::string code) {
    const std::string name = match.library();
    if (const auto found = facts.found_libraries.find(name); found != facts.found_libraries.end()) {
      const LibraryHit& hit = found->second;
      const bool is_by_variable = hit.rule == Rule::ld_library_path;
      if (facts.sign_of_elsewhere.empty()) code = is_by_variable ? "env-not-inherited" : "not-reproduced";
      give(match, code, kind_of(code).cause,
           {fmt::format("this shell finds it at {}", hit.path), origin_of(facts, hit)}, {});
      return;
    }
    const LostLibraries lost = trace_libraries(facts, {name}, cuda_for_library(facts, name), nullptr);
    if (facts.stray_copies.contains(name)) code = lost.code;
    Evidence evidence = lost.evidence;
    std::string advice = advice_for(match, code);
    if (const auto other = facts.other_majors.find(name);
        other != facts.other_majors.end() && facts.sign_of_elsewhere.empty()) {
      evidence.add(fmt::format("this shell has {}, which no link can make stand in for it", other->second));
      if (match.addon() == "cudnn" && !facts.stray_copies.contains(name)) {
        code = "cudnn-wrong-or-split";
        advice = "The program was built for another major release of cuDNN than the one here";
      }
    }
    give(match, code, advice, evidence, lost.remedy);
  }

  bool has_older_toolkit(const Version& release) const {
    return facts.can_compile() && facts.sign_of_elsewhere.empty() && facts.toolkit->release < release;
  }

  Strings owners_of_subject(const LogMatch& match) const {
    Strings owners;
    for (const KnownInstall& install : facts.installs) {
      if (includes(install.names, match.subject)) owners.push_back(install.name);
    }
    const Span span = span_of(match.subject);
    if (!span.until.empty() && !has_older_toolkit(span.from))
      return {fmt::format("CUDA {} removed {}", span.until, match.subject)};
    if (!span.from.empty()) {
      return {
          fmt::format("{} {} CUDA {}", match.subject, span.until.empty() ? "came with" : "is in", span.from)};
    }
    const bool was_sought =
        includes(std::array{Subject::symbol, Subject::header, Subject::identifier}, match.family->about);
    return was_sought && facts.has_choices
               ? Strings{match.header() + " is in " +
                         (owners.empty() ? "no toolkit here" : join(owners, ", "))}
               : Strings();
  }

  bool toolkit_has_subject(const LogMatch& match) const {
    if (!facts.can_compile() || !facts.sign_of_elsewhere.empty()) return false;
    const Span span = span_of(match.subject);
    if (!span.from.empty() && span.is_sure_of(facts.toolkit->release) && !contains(match.subject, ".h"))
      return span.holds(facts.toolkit->release);
    return std::ranges::any_of(facts.installs, [&](const KnownInstall& one) {
      return includes(one.names, match.subject) && one.same_place(*facts.toolkit);
    });
  }

  /// A name that no table has was removed if only older toolkits here have it.
  std::string code_for_identifier(const LogMatch& match, const std::string& code) const {
    if (const Span span = span_of(match.subject); !span.until.empty())
      return has_older_toolkit(span.from) ? "nvcc-shadowed" : "toolkit-too-new-for-source";
    const auto owner = std::ranges::find_if(
        facts.installs, [&](const KnownInstall& install) { return includes(install.names, match.subject); });
    if (owner == facts.installs.end() || !facts.toolkit) return code;
    return owner->release < facts.toolkit->release ? "toolkit-too-new-for-source" : code;
  }

  /// A name that is there, and that the program did not include or load.
  bool blame_program(const LogMatch& match) {
    if (match.family->about == Subject::identifier && toolkit_has_subject(match)) {
      report(error, "program-error",
             fmt::format("The toolkit in use has {}, so the source does not include its header, or the build "
                         "ran another nvcc",
                         match.subject),
             {log_line(match), owners_of_subject(match)});
      return true;
    }
    const auto definer = facts.definers.find(match.subject);
    if (definer == facts.definers.end() || !facts.sign_of_elsewhere.empty()) return false;
    report(error, "program-error",
           fmt::format("{} is here, but was not loaded. {}", match.subject, match.family->if_defined),
           {log_line(match), fmt::format("it is in {}", definer->second)});
    return true;
  }

  /// A header that the toolkit in use has, in a folder that the build does not name.
  bool blame_include_path(const LogMatch& match) {
    if (!match.is_about_header() || !facts.can_compile() || !facts.sign_of_elsewhere.empty()) return false;
    const fs::path headers = facts.toolkit_home / "include";
    if (facts.at(headers / "cccl" / match.header()).is_file && !facts.at(headers / match.header()).is_file) {
      give(match, "toolkit-too-new-for-source", "CUDA 13 moved it to include/cccl, where only nvcc looks",
           headers / "cccl" / match.header(), put_first(facts, "CPATH", headers / "cccl"));
      return true;
    }
    if (!facts.at(headers / match.header()).is_file) return false;
    // A build that does not name the folder of the headers will not name that of the libraries either.
    const Remedy folders =
        put_first(facts, "CPATH", headers) + put_first(facts, "LIBRARY_PATH", facts.toolkit_home / "lib64");
    if (facts.home_toolkit) {
      give(match, "program-error", "The toolkit has it, so the build does not name the toolkit's folder",
           headers / match.header(), folders);
      return true;
    }
    const Remedy home = switch_to(facts, *facts.toolkit);
    if (home.empty()) return false;
    give(match, "cuda-home-wrong",
         "The toolkit has it, but CUDA_HOME is not set, and only nvcc finds it unasked",
         headers / match.header(), home + folders);
    return true;
  }

  /// A build that has a toolkit's folder written into it, where this machine has none that compiles.
  bool blame_named_root(const LogMatch& match) {
    const bool seeks_toolkit =
        match.family->may_mean("cuda-home-wrong") || match.family->about == Subject::linked;
    if (match.named_root.empty() || !seeks_toolkit || !facts.sign_of_elsewhere.empty() ||
        !facts.bad_homes.empty() || facts.has_bad_cudacxx)
      return false;
    const bool is_link = match.named_root == link::default_link;
    const bool is_absent = !facts.at(match.named_root).is_folder;
    const bool leads_to_runtime = is_link && facts.link.type == link::LinkState::Type::link &&
                                  facts.link_toolkit && !facts.link_toolkit->has("nvcc");
    const bool lacks_its_nvcc = !is_link && contains(match.text, match.named_root + "/bin/nvcc") &&
                                !facts.at(match.named_root + "/bin").has_nvcc;
    const Remedy remedy =
        is_absent || leads_to_runtime || lacks_its_nvcc ? replace_named_root(facts, match) : Remedy();
    // With CUDA_HOME right, only the project's own files can hold the path.
    const bool is_written_in = lacks_its_nvcc && facts.home_toolkit && facts.can_compile();
    if (remedy.empty() && !is_written_in) return false;
    Finding& finding = report(error, is_link ? "cuda-symlink" : "cuda-home-wrong",
                              fmt::format("The build looks for the toolkit in {}, which {}", match.named_root,
                                          is_absent ? "this machine lacks" : "has no nvcc"),
                              log_line(match), remedy);
    if (remedy.empty()) {
      finding.message += ". Write plain `nvcc` where its files have that path";
      finding.next = command_line(facts.shell, {"grep", "-rnF", match.named_root + "/bin/nvcc", "."});
    }
    return true;
  }

  /// The likeliest cause that the machine does not refute.
  void suppose(const LogMatch& match) {
    const Strings& causes = match.family->causes;
    Evidence evidence = owners_of_subject(match);
    const auto stands = std::ranges::find_if(
        causes, [&](const std::string& code) { return refutation(match, code).empty(); });
    for (auto refuted = causes.begin(); refuted != stands; ++refuted)
      evidence.add("here, " + refutation(match, *refuted));
    if (stands == causes.end()) {
      // What the log states is still so of the machine that wrote it, but nothing here needs curing.
      const auto stated =
          std::ranges::find_if(causes, [](const std::string& code) { return !kind_of(code).is_guess; });
      give(match, stated == causes.end() ? "not-reproduced" : *stated, kind_of("not-reproduced").cause,
           evidence, {});
    } else if (match.family->about == Subject::library) {
      trace_library(match, *stands);
    } else {
      const std::string code =
          match.family->about == Subject::identifier ? code_for_identifier(match, *stands) : *stands;
      const bool has_no_nvcc =
          code == "env-not-inherited" && facts.has_choices && facts.sign_of_elsewhere.empty() &&
          !facts.can_compile() &&
          std::ranges::none_of(facts.installs, [](const Install& install) { return install.has("nvcc"); });
      give(match, code, has_no_nvcc ? "No toolkit on this machine has one" : advice_for(match, code),
           evidence, remedy_for_log(facts, match, code));
    }
  }

  void add_less_likely(const LogMatch& match) {
    for (const std::string& code : match.family->causes) {
      if (refutation(match, code).empty())
        report(note, code, kind_of(code).cause, log_line(match)).next = kind_of(code).next;
    }
  }
};

}  // namespace

Findings causes_of(const std::vector<LogMatch>& matches, const Facts& facts) {
  LogReading reading{facts};
  std::vector<const LogMatch*> unconfirmed;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    // A less specific reading of one line adds nothing.
    const bool is_best_reading =
        &*std::ranges::find(matches, matches[i].line, &LogMatch::line) == &matches[i];
    if (!is_best_reading || reading.blame_named_root(matches[i]) || reading.confirm(matches[i]) ||
        matches[i].family->causes.empty() || reading.blame_include_path(matches[i]) ||
        reading.blame_program(matches[i]))
      continue;
    reading.suppose(matches[i]);
    unconfirmed.push_back(&matches[i]);
  }
  for (const LogMatch* match : unconfirmed) reading.add_less_likely(*match);
  Findings causes;
  for (Finding& finding : reading.report.findings) {
    clear_cmake_after_change(finding, facts);
    if (std::ranges::count(causes, finding.code, &Finding::code) == 0) causes.push_back(std::move(finding));
  }
  return causes;
}

}  // namespace cudaenv::doctor
