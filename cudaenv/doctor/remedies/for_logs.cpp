#include "doctor/remedies/for_logs.hpp"

namespace cudaenv::doctor {
namespace {

struct LogCase {
  const Facts& facts;
  const LogMatch& match;
  Strings words;  ///< Those after the verb.

  /// The release that a change should stay near.
  Version usual() const {
    if (const Import* leader = facts.gpu_framework()) return leader->framework.cuda;
    return facts.toolkit ? facts.toolkit->release : Version();
  }
  Remedy change_to(const ToolkitFilter& suits, const Version& near) const {
    return get_toolkit(facts, {.suits = suits, .release = near, .must_change = true});
  }
};

Remedy any_toolkit(const LogCase& log) {
  return get_toolkit(log.facts, {.release = log.usual(), .must_change = true});
}

Remedy build_here(const LogCase& log) {
  return Remedy::by_hand(log.facts.may_build_here() ? "cudaenv build" : "");
}

/// Outside a project, the user's own command is the build.
Remedy run_under_build(const LogCase& log) {
  const bool is_needed = !log.facts.is_in_project && !log.facts.is_under_build;
  return is_needed ? Remedy::by_hand("cudaenv build -- COMMAND") : build_here(log);
}

/// Only isolation can have hidden a package that this Python has.
Remedy build_with_module(const LogCase& log) {
  const bool is_installed = log.facts.distribution(lower(log.match.subject)) != nullptr;
  return is_installed ? run_under_build(log) : build_here(log);
}

/// A toolkit that is here cures every error of its kind, and `build` only some; but that beats a download.
Remedy here_or_build(const LogCase& log, const Remedy& by_toolkit) {
  const auto installs = [](const Action& action) { return includes(action.words, "install"); };
  const bool is_here = !by_toolkit.empty() && std::ranges::none_of(by_toolkit.actions, installs);
  return is_here || !log.facts.may_build_here() ? by_toolkit : build_here(log);
}

/// For an add-on that a switch brings only when it is named.
Remedy name_addon(const LogCase& log) {
  const std::string addon = log.match.addon();
  if (addon.empty()) return {};
  // TensorRT's wheels have neither headers nor names for the linker.
  const auto has_it = [&](const Install& one) { return one.has(addon) && one.kind != toolkit::Kind::pip; };
  const std::string_view advice = toolkit::library_info(addon)->addon->download_advice;
  if (!advice.empty() && std::ranges::none_of(log.facts.installs, has_it))
    return {.obstacle = fmt::format("There is none here to build with: {}", advice)};
  return get_toolkit(log.facts, {.release = log.usual(), .addons = {addon}});
}

/// One that has the header, the identifier or the symbol.
Remedy toolkit_with_subject(const LogCase& log) {
  const std::string& name = log.match.subject;
  const Subject kind = log.match.family->about;
  if (const std::string addon = log.match.addon(); kind == Subject::header && !addon.empty()) {
    const bool is_here = std::ranges::any_of(
        log.facts.installs, [&](const KnownInstall& one) { return includes(one.names, name); });
    return is_here || toolkit::library_info(addon)->addon->only_when_named ? name_addon(log)
                                                                           : install_addon(log.facts, addon);
  }
  const Span span = span_of(name);
  const auto has_it = [&](const KnownInstall& other) {
    // A library may lack a symbol that its headers name, or keep one that they have dropped.
    const bool was_read = kind == Subject::symbol && !other.is_to_come;
    if (span.is_sure_of(other.release) && !was_read) return span.holds(other.release);
    return other.is_to_come ? kind == Subject::header : includes(other.names, name);
  };
  Remedy remedy = get_toolkit(log.facts, {.suits = has_it,
                                          .release = log.usual(),
                                          .compiles = kind != Subject::symbol,
                                          .wants_full_profile = takes_full_profile(name),
                                          .must_change = true});
  if (span.empty() && kind != Subject::header) remedy.obstacle.clear();
  return remedy;
}

Remedy newer_toolkit(const LogCase& log) {
  const Version asked = Version::leading(log.match.subject);
  const Version now = log.facts.can_compile() ? log.facts.toolkit->release : Version();
  const bool names_release = log.match.family->about == Subject::release;
  // The toolkit in use may be new enough, where the build took another.
  return log.change_to(
      [&](const Install& other) {
        return names_release ? other.release >= asked.release() : other.release > now;
      },
      log.usual());
}

Remedy older_toolkit(const LogCase& log) {
  const Version now = log.facts.can_compile() ? log.facts.toolkit->release : compat::known_releases().back();
  return log.change_to([&](const Install& other) { return other.release[0] < now[0]; }, {});
}

Remedy exact_release(const LogCase& log) {
  const Version asked = Version::leading(log.match.subject).release();
  return log.change_to([&](const Install& other) { return asked.agrees_with(other.release); }, asked);
}

Remedy toolkit_for_framework(const LogCase& log) {
  const Version asked = Version::leading(log.match.subject).release();
  const Import* leader = log.facts.gpu_framework();
  // pip fetched another torch for the build.
  if (leader != nullptr && !asked.empty() && asked[0] != leader->framework.cuda[0]) return build_here(log);
  const Version wanted = leader != nullptr ? leader->framework.cuda : asked;
  if (wanted.empty()) return {};
  return log.change_to([&](const Install& other) { return other.release[0] == wanted[0]; }, wanted);
}

Remedy toolkit_for_driver(const LogCase& log) {
  const Version& newest = log.facts.driver.supported;
  if (newest.empty()) return {};
  return log.change_to([&](const Install& other) { return other.release <= newest; }, newest);
}

Remedy toolkit_for_architecture(const LogCase& log) {
  const std::string& subject = log.match.subject;
  const Version number = Version::leading(contains(subject, "_") ? after(subject, "_") : subject);
  if (log.match.family->about != Subject::architecture || number.empty() || number[0] > 999)
    return build_here(log);
  const Gpu named{.capability = number.size() > 1 ? number[0] * 10 + number[1] : number[0]};
  const Facts& facts = log.facts;
  // An architecture that no target GPU has is cheaper to leave out than to get a toolkit for.
  const bool is_needed = facts.gpus.empty()
                             ? !compat::has_dropped(compat::known_releases().back(), named.capability)
                             : std::ranges::count(facts.gpus, named.capability, &Gpu::capability) > 0;
  if (facts.may_build_here() && !is_needed) return build_here(log);
  return log.change_to(
      [&](const Install& other) {
        return includes(compat::capabilities_of(other.release), named.capability);
      },
      log.usual());
}

Remedy name_architectures(const LogCase& log) {
  Strings dotted;
  for (const Gpu& gpu : log.facts.gpus) add_once(dotted, compat::capability_text(gpu.capability));
  const bool is_old = log.facts.toolkit && compat::cannot_compile_for(log.facts.toolkit->release, 80);
  const std::string list = dotted.empty() ? (is_old ? "7.0" : "8.0") : join(dotted, ";");
  return Remedy::set("TORCH_CUDA_ARCH_LIST", list + (dotted.empty() ? "+PTX" : "")) +
         Remedy::set("CUDAARCHS", replace_all(list, ".", ""));
}

Remedy other_compiler(const LogCase& log) {
  if (!log.facts.can_compile()) return any_toolkit(log);
  return switch_to(log.facts, *log.facts.toolkit, true);
}

/// Puts into a variable a folder in which the driver's library has its name without a version.
Remedy offer_driver_name(const LogCase& log) {
  const Facts& facts = log.facts;
  const std::string bare = log.match.is_about_nvml() ? "libnvidia-ml.so" : "libcuda.so";
  fs::path folder = facts.driver.library().parent_path();
  const fs::path library = folder / (bare + ".1");
  if (facts.driver.copies.empty() || (log.match.is_about_nvml() && !facts.at(library).is_file)) return {};
  Remedy link;
  if (!facts.at(folder / bare).is_file) {
    folder = facts.places.root / "driver";
    link = Remedy::run({"mkdir", "-p", folder.string()});
    for (const std::string& name : {bare, bare + ".1"})
      link = link + Remedy::run({"ln", "-sfn", library.string(), (folder / name).string()});
  }
  const std::string& name = log.words.at(0);
  return link + (name.ends_with("LIBRARY_PATH") ? put_first(facts, name, folder)
                                                : Remedy::set(name, folder.string()));
}

Remedy offer_stubs(const LogCase& log) {
  const Facts& facts = log.facts;
  const std::string name = log.words.empty() ? "LIBRARY_PATH" : log.words[0];
  const KnownInstall* owner = nullptr;
  for (const KnownInstall& install : facts.installs) {
    const bool has_stub = !install.stubs.empty() &&
                          (!log.match.is_about_nvml() || facts.at(install.stubs / "libnvidia-ml.so").is_file);
    if (has_stub && (owner == nullptr || is_same_toolkit(facts.toolkit, install))) owner = &install;
  }
  if (owner != nullptr) return put_first(facts, name, owner->stubs);
  if (!facts.driver.copies.empty()) return offer_driver_name({facts, log.match, {name}});
  // `build` makes a stub of its own.
  const bool can_make_one = facts.can_compile() && !log.match.is_about_nvml();
  return can_make_one ? run_under_build(log) : build_here(log);
}

Remedy supply_to_linker(const LogCase& log) {
  const Facts& facts = log.facts;
  const fs::path folder = facts.toolkit_home / "lib64";
  if (facts.toolkit && facts.at(folder / log.match.library()).is_file)
    return put_first(facts, "LIBRARY_PATH", folder);
  // The static parts of the runtime are in every toolkit that compiles.
  if (!is_gpu_library(log.match.library()) || log.match.library().ends_with(".a")) return any_toolkit(log);
  return get_toolkit(facts,
                     {.release = log.usual(), .libraries = {log.match.library()}, .must_change = true});
}

Remedy offer_libdevice(const LogCase& log) {
  const Remedy remedy = point_xla_at_libdevice(log.facts, log.usual());
  return remedy.empty() ? any_toolkit(log) : remedy;
}

Remedy match_package(const LogCase& log) {
  const Distribution* package = log.facts.distribution(replace_all(lower(log.match.subject), "_", "-"));
  const Import* torch = log.facts.gpu_framework("torch");
  return package != nullptr && package->is_published && torch != nullptr
             ? match_companion(log.facts, *package, torch->framework)
             : Remedy();
}

/// Only where its CUDA is known to be older than a GPU.
Remedy newer_framework(const LogCase& log) {
  const Import* leader = log.facts.gpu_framework();
  const bool is_too_old = leader != nullptr && leader->framework.cuda.size() > 1 &&
                          gpu_beyond_cuda(leader->framework.cuda, log.facts.gpus) != nullptr;
  return is_too_old ? install_build(log.facts, leader->framework) : Remedy();
}

Remedy forward_options(const LogCase& log) {
  const Facts& facts = log.facts;
  // An older nvcc does not read the variable.
  if (facts.toolkit && facts.toolkit->release < Version{11, 5}) return build_here(log);
  const std::string name = "NVCC_APPEND_FLAGS";
  return Remedy::set(name,
                     std::string(trim(facts.environment.get(name) + " -forward-unknown-to-host-compiler")));
}

Remedy get_python_headers(const LogCase& log) {
  const std::string python =
      "python" + (log.facts.python_version.empty() ? "3" : log.facts.python_version.string());
  return install_system_package(log.facts, python + "-dev", python + "-devel");
}

Remedy install_wheels(const LogCase& log) {
  Strings arguments{"install"};
  append(arguments, log.words);
  return pip(log.facts, arguments);
}

using Verb = Remedy (*)(const LogCase&);
const std::map<std::string, Verb>& remedy_verbs() {
  static const std::map<std::string, Verb> verbs{
      {"none", [](const LogCase&) { return Remedy(); }},
      {"by_hand", [](const LogCase& log) { return Remedy::by_hand(log.words.at(0)); }},
      {"pip", install_wheels},
      {"name_addon", name_addon},
      {"system",
       [](const LogCase& log) {
         return install_system_package(log.facts, log.words.at(0), log.words.at(1));
       }},
      {"python_headers", get_python_headers},
      {"libstdcxx", [](const LogCase& log) { return install_libstdcxx(log.facts); }},
      {"addon", [](const LogCase& log) { return install_addon(log.facts, log.words.at(0)); }},
      {"library",
       [](const LogCase& log) { return supply_libraries(log.facts, {log.match.library()}, log.usual()); }},
      {"build", run_under_build},
      {"build_with_module", build_with_module},
      {"build_or_older",
       [](const LogCase& log) { return log.facts.may_build_here() ? build_here(log) : older_toolkit(log); }},
      {"older_here_or_build", [](const LogCase& log) { return here_or_build(log, older_toolkit(log)); }},
      {"forward_options", forward_options},
      {"exact_release", exact_release},
      {"toolkit_with_subject", toolkit_with_subject},
      {"toolkit", any_toolkit},
      {"toolkit_for_driver", toolkit_for_driver},
      {"architectures", name_architectures},
      {"driver_name", offer_driver_name},
      {"stubs", offer_stubs},
      {"libdevice", offer_libdevice}};
  return verbs;
}

/// For a family that names no fix of its own.
Verb usual_verb(const std::string& code, Subject subject) {
  const bool is_about_toolkit =
      is_one_of(code, {"env-not-inherited", "cuda-symlink", "nvcc-shadowed", "cuda-home-wrong",
                       "conda-layout", "toolkit-incomplete", "mixed-toolkit-components",
                       "toolkit-too-new-for-source", "unversioned-so-missing"});
  if (subject == Subject::linked && (is_about_toolkit || code == "library-not-on-path"))
    return supply_to_linker;
  if (is_about_toolkit &&
      includes(std::array{Subject::symbol, Subject::header, Subject::identifier}, subject))
    return toolkit_with_subject;
  const std::map<std::string, Verb> by_code{{"nvcc-shadowed", newer_toolkit},
                                            {"toolkit-too-new-for-source", older_toolkit},
                                            {"toolkit-framework-mismatch", toolkit_for_framework},
                                            {"driver-too-old", toolkit_for_driver},
                                            {"build-arch-unsupported", toolkit_for_architecture},
                                            {"host-compiler-or-glibc", other_compiler},
                                            {"companion-wheel-mismatch", match_package},
                                            {"wheel-missing-sm", newer_framework},
                                            {"host-out-of-memory", [](const LogCase&) {
                                               return Remedy::set("MAX_JOBS", "1") +
                                                      Remedy::set("CMAKE_BUILD_PARALLEL_LEVEL", "1");
                                             }}};
  if (by_code.contains(code)) return by_code.at(code);
  return is_about_toolkit ? any_toolkit : remedy_verbs().at("none");
}

}  // namespace

bool is_remedy_verb(const std::string& verb) { return remedy_verbs().contains(verb); }

Remedy replace_named_root(const Facts& facts, const LogMatch& match) {
  const auto serves = [&](const KnownInstall& one) {
    const Subject kind = match.family->about;
    return one.has("nvcc") && (kind != Subject::header || includes(one.names, match.subject)) &&
           (kind != Subject::linked || match.library().ends_with(".a") || one.has_library(match.library()));
  };
  if (facts.may_build_here())
    return Remedy::by_hand(best_toolkit(facts, serves) != nullptr ? "cudaenv build" : "");
  // Most builds try CUDA_HOME first, and a switch needs no root.
  if (match.named_root != link::default_link || (!facts.home_toolkit && !facts.at("/usr/local").is_writable))
    return {};
  // Every user would load code from it.
  const auto is_shared = [&](const KnownInstall& one) {
    return serves(one) && one.standard && one.kind == toolkit::Kind::system;
  };
  const KnownInstall* toolkit = best_toolkit(
      facts, [&](const KnownInstall& one) { return is_shared(one) && is_same_toolkit(facts.toolkit, one); });
  if (toolkit == nullptr) toolkit = best_toolkit(facts, is_shared);
  if (toolkit == nullptr) return {};
  return as_owner_of(facts, "/usr/local", {facts.program.string(), "link", toolkit->root.string()});
}

Remedy remedy_for_log(const Facts& facts, const LogMatch& match, const std::string& code) {
  const MessageFamily& family = *match.family;
  if (family.fix.empty() && is_cured_by_build(match.subject))
    return here_or_build({facts, match}, usual_verb(code, family.about)({facts, match}));
  // A command for the system's administrator is right only for the cause that it was written for.
  if (family.fix.empty() || (code != family.causes[0] && family.fix[0] == "by_hand"))
    return usual_verb(code, family.about)({facts, match});
  return remedy_verbs().at(family.fix[0])({facts, match, {family.fix.begin() + 1, family.fix.end()}});
}

}  // namespace cudaenv::doctor
