// What goes wrong when Python loads a framework: the same plan that `why` prints.

#include "doctor/rules/native_files.hpp"

namespace cudaenv::doctor {
namespace {

using toolkit::is_nvidia_library;

/// How grave it is that a library replaces the wheels' own.
Severity harm_of(const Import& one, const Library& library) {
  if (std::ranges::count(one.unresolved, library.name, &Unresolved::library) > 0) return error;
  const std::string component = component_of_library(library.name);
  const Version own = one.wheels.version_of(component).head(3);
  if (own.empty() || library.version.empty()) return warning;
  if (library.version == own) return note;
  // A part works only with the front library of its own release.
  const Library* front = one.find(
      fmt::format("{}.so.{}", toolkit::library_info(component)->stem, toolkit::suffix_of(library.name)));
  if (front != nullptr && front->is_from_wheels) return error;
  return library.version < own ? warning : note;
}

/// Whether it found that a variable does harm.
bool check_shadowing(const Facts& facts, const Import& one, Reporter& report) {
  Severity severity = note;
  Evidence evidence;
  Paths folders;
  Strings titles;
  std::map<std::string, std::string> preloads;
  for (const Library& library : one.loads) {
    if (library.replaces.empty() || harm_of(one, library) == note) continue;
    severity = std::min(severity, harm_of(one, library));
    for (const std::string& entry : facts.entries_of("LD_PRELOAD")) {
      if (library.rule == Rule::preload && name_of(entry) == name_of(library.path)) preloads[entry] = "";
    }
    const std::string component = component_of_library(library.name);
    const std::string title = component.empty() ? library.name : toolkit::title_of(component);
    if (!includes(titles, title)) evidence.add(fmt::format("{} replaces {}", library.real, library.replaces));
    add_once(titles, title);
    for (const LibraryHit& hit : library.intruders) {
      folders.push_back(hit.path.parent_path());
      evidence.add(origin_of(facts, hit));
    }
  }
  if (titles.empty()) return false;
  const bool is_preloaded = !preloads.empty();
  std::string message = fmt::format("{} gives {} another {} than the one in its wheels",
                                    is_preloaded ? "LD_PRELOAD" : "LD_LIBRARY_PATH", one.framework.describe(),
                                    join(titles, " and "));
  const auto lacking = std::ranges::find_if(one.unresolved, is_nvidia_library, &Unresolved::library);
  if (lacking != one.unresolved.end()) message += ", which lacks " + lacking->name();
  report(severity, "ld-path-shadows-wheel", message, evidence,
         is_preloaded ? replace_entries(facts, "LD_PRELOAD", preloads) : drop_folders(facts, folders),
         {"cudnn-wrong-or-split", "mixed-toolkit-components"});
  return true;
}

void report_stale_extension(const fs::path& file, const std::string& lack, Reporter& report) {
  report(error, "stale-build-cache",
         fmt::format("A cached extension was built for another torch or toolkit, and needs {}", lack), file,
         Remedy::run({"rm", "-rf", file.parent_path().string()}));
}

/// Whether an unversioned name led to the library of another CUDA major.
bool is_other_major(const Library& library, const Framework& framework) {
  const Version release =
      library.name.ends_with(".so") ? release_with_soname(library.linkage.soname) : Version();
  return !release.empty() && release[0] != framework.cuda[0];
}

void report_missing(const Facts& facts, const Import& one, const std::vector<Library>& missing,
                    Reporter& report) {
  const Framework& framework = one.framework;
  const bool is_extension = includes(one.installed_extensions, missing[0].needed_by);
  const Package* package = is_extension ? package_with(facts, missing[0].needed_by) : nullptr;
  if (package != nullptr && !companion_misfit(package->distribution, framework).empty()) return;
  Strings names;
  Evidence evidence = origin_of(facts, "LD_LIBRARY_PATH");
  for (const Library& library : missing) {
    names.push_back(library.name);
    evidence.add(library.path.empty()
                     ? fmt::format("asked for by {}", is_extension ? library.needed_by : framework.folder)
                     : fmt::format("{} leads to {}, of another CUDA", library.name, library.real));
  }
  LostLibraries lost =
      trace_libraries(facts, names, framework.cuda,
                      package != nullptr ? &package->distribution : facts.distribution_of(framework));
  if (lost.code == "unversioned-so-missing" && !missing[0].path.empty()) lost.code = "cuda-major-missing";
  report(error, lost.code,
         fmt::format("{} {}: {}", is_extension ? missing[0].needed_by.string() : framework.describe(),
                     what_is_lost(lost.code), join(names, ", ")),
         {evidence.lines, lost.evidence}, lost.remedy, {"framework-without-gpu"})
      .subjects = names;
  if (!framework.falls_back_to_cpu) return;
  lost.remedy.obstacle.clear();
  report(warning, "framework-without-gpu", fmt::format("{} will fall back to the CPU", framework.name),
         framework.folder, lost.remedy);
}

/// The distribution of that site which installed a library of that name; else null.
const Distribution* installer_of(const Facts& facts, const std::string& name, const fs::path& site) {
  const auto found = std::ranges::find_if(facts.distributions, [&](const Distribution& package) {
    return package.folder.parent_path() == site &&
           std::ranges::any_of(package.libraries,
                               [&](const std::string& own) { return name_of(own) == name; });
  });
  return found == facts.distributions.end() ? nullptr : &*found;
}

void report_damage(const Facts& facts, const Import& one, const Library& library, Reporter& report) {
  const fs::path site = one.framework.folder.parent_path();
  const Distribution* owner =
      is_within(library.path, site) ? installer_of(facts, name_of(library.path), site) : nullptr;
  report(error, "toolkit-incomplete",
         fmt::format("{} cannot load {}, which {}. Install it again", one.framework.name, library.name,
                     library.damage),
         library.path, owner != nullptr ? reinstall(facts, *owner) : Remedy())
      .subjects = {library.name};
}

void check_missing(const Facts& facts, const Import& one, Reporter& report) {
  std::vector<Library> missing;
  for (const Library& library : one.loads) {
    if (!library.damage.empty()) report_damage(facts, one, library, report);
    const bool is_missing = is_gpu_library(library.name) && one.find(library.name) == nullptr;
    if (is_missing && includes(one.cached_extensions, library.needed_by)) {
      report_stale_extension(library.needed_by, library.name, report);
    } else if (is_missing || is_other_major(library, one.framework)) {
      missing.push_back(library);
    }
  }
  if (!missing.empty()) report_missing(facts, one, missing, report);
}

Remedy get_newer_libstdcxx(const Facts& facts, const Library& library) {
  if (library.rule == Rule::ld_library_path && library.has_newer_copy)
    return drop_folders(facts, {library.path.parent_path()});
  return install_libstdcxx(facts);
}

/// Puts back the versions of NVIDIA's wheels that the framework names, where others have replaced them.
Remedy restore_wheels(const Facts& facts, const Import& one) {
  const Distribution* own = facts.distribution_of(one.framework);
  Strings install{"install"};
  for (const Dependency& dependency : own != nullptr ? own->dependencies : std::vector<Dependency>()) {
    const Distribution* wheel = facts.distribution(dependency.name);
    const std::string_view pinned = after(dependency.text, "==");
    if (wheel != nullptr && dependency.name.starts_with("nvidia-") && dependency.extra.empty() &&
        !pinned.empty() && !Version::leading(wheel->version).starts_with(Version::leading(pinned)))
      install.push_back(dependency.text);
  }
  return install.size() > 1 ? pip(facts, install) : Remedy();
}

/// Where a wheel in PYTHONPATH or the user's site hides the one beside the framework, takes that site away.
Remedy hide_other_site(const Facts& facts, const Import& one, const fs::path& library) {
  const fs::path own = one.framework.folder.parent_path();
  if (is_within(library, own) || installer_of(facts, name_of(library), own) == nullptr) return {};
  for (const std::string& entry : facts.entries_of("PYTHONPATH")) {
    if (entry.starts_with('/') && is_within(library, entry))
      return replace_entries(facts, "PYTHONPATH", {{entry, ""}});
  }
  return is_within(library, facts.places.home / ".local/lib") ? Remedy::set("PYTHONNOUSERSITE", "1")
                                                              : Remedy();
}

void check_symbols(const Facts& facts, const Import& one, Reporter& report) {
  Paths reported;
  for (const Unresolved& symbol : one.unresolved) {
    const Library* library = one.find(symbol.library);
    const fs::path& asker = symbol.needed_by;
    const fs::path& culprit = library != nullptr ? library->path : asker;
    if (includes(reported, culprit) || (library != nullptr && !library->replaces.empty())) continue;
    const bool is_nccls = symbol.symbol.starts_with("nccl");
    if (library != nullptr && library->name.starts_with("libstdc++")) {
      report(error, "cxx-abi-mismatch",
             fmt::format("{} is older than the compiler that built {}, and lacks {}", culprit, name_of(asker),
                         symbol.version),
             origin_of(facts, {culprit, library->rule}), get_newer_libstdcxx(facts, *library));
    } else if (includes(one.cached_extensions, asker)) {
      report_stale_extension(asker, symbol.name(), report);
    } else if (is_nvidia_library(symbol.library) || is_nccls) {
      const Remedy hide = hide_other_site(facts, one, culprit);
      report(error, is_nccls ? "nccl-version-clash" : "mixed-toolkit-components",
             fmt::format("{} needs {}, and the library that it gets is too old to have it", name_of(asker),
                         symbol.name()),
             {asker, culprit}, hide.empty() ? restore_wheels(facts, one) : hide)
          .subjects = {symbol.name()};
    } else if (one.needs_rebuild(symbol)) {
      const Package* package = package_with(facts, asker);
      if (package != nullptr && !companion_misfit(package->distribution, one.framework).empty()) continue;
      report(error, "cxx-abi-mismatch",
             fmt::format(
                 "{} was built for another {} or C++ ABI than {}. No toolkit switch fixes that; rebuild it",
                 name_of(asker), one.framework.name, one.framework.describe()),
             {asker, "undefined symbol: " + symbol.symbol},
             package != nullptr ? rebuild(facts, package->distribution) : Remedy());
    } else {
      continue;
    }
    reported.push_back(culprit);
  }
}

/// A cuDNN that a variable put in place of the wheels' is that variable's fault.
void check_loaded_versions(const Facts& facts, const Import& one, Reporter& report) {
  if (check_shadowing(facts, one, report)) return;
  const Framework& framework = one.framework;
  const Version& wanted = framework.cudnn;
  const Library* front = nullptr;
  for (const Library& part : one.loads) {
    if (toolkit::addon_owning(part.name) != "cudnn" || part.version.empty()) continue;
    if (front == nullptr) front = &part;
    const bool is_stray = part.version != front->version;
    const bool is_unfit =
        !wanted.empty() && (part.version[0] != wanted[0] || part.version.release() < wanted.release());
    if (!is_stray && !is_unfit) continue;
    const std::string message =
        is_stray ? fmt::format("{} gets cuDNN {} with a part from {}", framework.name, front->version,
                               part.version)
                 : fmt::format("{} needs cuDNN {} or a later {}.x, and gets {}", framework.describe(),
                               wanted.release(), wanted[0], part.version);
    Remedy fix;
    if (part.rule == Rule::ld_library_path && (is_stray || !part.losers.empty())) {
      fix = drop_folders(facts, {part.path.parent_path()});
    } else if (framework.takes_system_cudnn) {
      fix = supply_libraries(facts, {fmt::format("libcudnn.so.{}", wanted[0])}, framework.cuda);
    } else if (!is_stray) {
      fix = pip(facts, {"install",
                        fmt::format("nvidia-cudnn-cu{}>={},<{}", framework.cuda[0], wanted, wanted[0] + 1)});
    }
    report(error, "cudnn-wrong-or-split", message,
           {origin_of(facts, {part.path, part.rule}), front->real, part.real}, fix);
    return;
  }
}

/// cuDNN's Python frontend opens every cudart major that it can, and stops if there are two.
void check_one_runtime(const Facts& facts, const Import& one, Reporter& report) {
  const std::string variable = "CUDNN_FRONTEND_CUDART_LIB_NAME";
  if (one.frontend_runtimes.size() < 2 || facts.environment.has(variable) || &one != facts.gpu_framework())
    return;
  report(warning, "mixed-toolkit-components",
         "cuDNN's frontend can open the runtimes of two CUDA majors, and some of its releases stop at that",
         one.frontend_runtimes, Remedy::set(variable, fmt::format("libcudart.so.{}", one.framework.cuda[0])));
}

}  // namespace

const Topic import_rules{
    .for_each_framework = {check_loaded_versions, check_missing, check_symbols, check_one_runtime}};

}  // namespace cudaenv::doctor
