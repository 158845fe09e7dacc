// What goes wrong when Python loads a framework: the same plan that `why` prints.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/cudnn.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

Version version_of(const loader::Load& load) {
  return toolkit::addon_owning(load.name) == "cudnn" ? toolkit::cudnn_part_version(load.path)
                                                     : toolkit::file_name_version(load.path);
}

/// Whether a variable put another file in place of one that the wheels have, or of a part of one.
bool is_intruder(const Facts& facts, const Import& one, const loader::Load& load) {
  if (load.path.empty() || load.by_path ||
      (load.rule != loader::Rule::ld_library_path && load.rule != loader::Rule::preload))
    return false;
  const fs::path own = one.wheels.contents.find("lib/" + load.name);
  return !own.empty() && !same_file(own, load.path) &&
         !python::is_in_packages(real_path(load.path), *facts.python);
}

Severity import_harm_of(const Import& one, const loader::Load& load) {
  const std::string component = component_of_library(load.name);
  const auto wheel = one.wheels.versions.find(component);
  const Version own = wheel == one.wheels.versions.end() ? Version() : wheel->second.head(3);
  const Version other = version_of(load).head(3);
  if (std::ranges::find(one.unresolved, load.name, &loader::Unresolved::library) != one.unresolved.end())
    return Severity::error;
  if (own.empty() || other.empty()) return Severity::warning;
  if (other == own) return Severity::note;
  // A part works only with the front library of its own release.
  const std::string front =
      fmt::format("{}.so.{}", toolkit::library_info(component)->stem, toolkit::suffix_of(load.name));
  const loader::Load* loaded = one.find(front);
  if (loaded != nullptr && same_file(loaded->path, one.wheels.contents.find("lib/" + front)))
    return Severity::error;
  return other < own ? Severity::warning : Severity::note;
}

bool check_shadowing(const Facts& facts, const Import& one, Findings& findings) {
  Finding finding{.code = "ld-path-shadows-wheel",
                  .severity = Severity::note,
                  .leads_to = {"cudnn-wrong-or-split", "mixed-toolkit-components"}};
  Paths folders;
  Strings names;
  bool is_preloaded = false;
  for (const loader::Load& load : one.loads) {
    if (!is_intruder(facts, one, load) || import_harm_of(one, load) == Severity::note) continue;
    finding.severity = std::min(finding.severity, import_harm_of(one, load));
    is_preloaded = is_preloaded || load.rule == loader::Rule::preload;
    const std::string title = toolkit::title_of(
        component_of_library(load.name).empty() ? load.name : component_of_library(load.name));
    if (!includes(names, title))
      finding.evidence.push_back(
          fmt::format("{} replaces {}", real_path(load.path), one.wheels.contents.find("lib/" + load.name)));
    add_once(names, title);
    std::vector<loader::LibraryHit> hits{{load.path, load.rule}};
    append(hits, load.losers);
    for (const loader::LibraryHit& hit : hits) {
      if (hit.rule > loader::Rule::ld_library_path ||
          python::is_in_packages(real_path(hit.path), *facts.python))
        break;
      add_once(folders, hit.path.parent_path());
      for (const std::string& line : origin_of(facts, hit)) add_once(finding.evidence, line);
    }
  }
  if (names.empty()) return false;
  finding.message = fmt::format("{} gives {} another {} than the one in its wheels",
                                is_preloaded ? "LD_PRELOAD" : "LD_LIBRARY_PATH", one.framework.describe(),
                                join(names, " and "));
  const auto lacking = std::ranges::find_if(one.unresolved, [](const loader::Unresolved& symbol) {
    return toolkit::is_nvidia_library(symbol.library);
  });
  if (lacking != one.unresolved.end()) finding.message += fmt::format(", which lacks {}", lacking->name());
  finding.fix =
      is_preloaded ? set_variable(facts, "LD_PRELOAD", "") : drop_folders(facts, "LD_LIBRARY_PATH", folders);
  findings.push_back(std::move(finding));
  return true;
}

bool is_cached(const Import& one, const fs::path& file) { return includes(one.cached_extensions, file); }

Finding stale_extension(const fs::path& file, const std::string& lack) {
  return {"stale-build-cache",
          Severity::error,
          fmt::format("A cached extension was built for another torch or toolkit, and needs {}", lack),
          {file.string()},
          dialect::command_line({"rm", "-rf", file.parent_path().string()})};
}

/// Whether an unversioned name led to the library of another CUDA major.
bool is_other_major(const loader::Load& load, const python::Framework& framework) {
  const Version release = load.name.ends_with(".so") ? release_with_soname(load.linkage.soname) : Version();
  return !release.empty() && release[0] != framework.cuda[0];
}

void report_missing(const Facts& facts, const Import& one, const std::vector<const loader::Load*>& loads,
                    Findings& findings) {
  const python::Framework& framework = one.framework;
  const bool is_extension = includes(one.installed_extensions, loads[0]->needed_by);
  const bool is_unversioned = loads[0]->path.empty() && loads[0]->name.ends_with(".so");
  Finding finding{.code = is_unversioned ? "unversioned-so-missing" : "cuda-major-missing",
                  .evidence = origin_of(facts, "LD_LIBRARY_PATH"),
                  .leads_to = {"framework-without-gpu"}};
  Strings names;
  for (const loader::Load* load : loads) {
    names.push_back(load->name);
    add_once(finding.evidence,
             load->path.empty()
                 ? fmt::format("asked for by {}", is_extension ? load->needed_by : framework.folder)
                 : fmt::format("{} leads to {}, of another CUDA", load->name, real_path(load->path)));
  }
  finding.message =
      fmt::format("{}{}{}", is_extension ? loads[0]->needed_by.string() : framework.describe(),
                  is_unversioned ? " opens libraries by names that runtime packages and wheels leave out: "
                                 : " needs libraries that the loader cannot find: ",
                  join(names, ", "));
  finding.fix = supply_libraries(facts, names, framework.cuda);
  findings.push_back(finding);
  if (!is_one_of(framework.name, {"tensorflow", "jax", "onnxruntime"})) return;
  findings.push_back({"framework-without-gpu",
                      Severity::warning,
                      fmt::format("{} will fall back to the CPU", framework.name),
                      {framework.folder.string()},
                      finding.fix});
}

void check_missing(const Facts& facts, const Import& one, Findings& findings) {
  std::vector<const loader::Load*> missing;
  for (const loader::Load& load : one.loads) {
    if (!load.damage.empty()) {
      findings.push_back({"toolkit-incomplete",
                          Severity::error,
                          fmt::format("{} cannot load {}, which {}. Install it again", one.framework.name,
                                      load.name, load.damage),
                          {load.path.string()}});
    }
    const bool is_missing = toolkit::is_nvidia_library(load.name) && one.find(load.name) == nullptr;
    if (is_missing && is_cached(one, load.needed_by)) {
      findings.push_back(stale_extension(load.needed_by, load.name));
    } else if (is_missing || is_other_major(load, one.framework)) {
      missing.push_back(&load);
    }
  }
  if (!missing.empty()) report_missing(facts, one, missing, findings);
}

/// The distribution that installed a file.
std::string owner_of(const Facts& facts, const fs::path& file) {
  for (const Distribution& installed : facts.distributions) {
    const std::string relative(after(file.string(), fmt::format("{}/", installed.folder.parent_path())));
    if (!relative.empty() &&
        contains('\n' + read_or_empty(installed.folder / "RECORD"), fmt::format("\n{},", relative)))
      return installed.name;
  }
  return {};
}

Finding old_cxx_library(const Facts& facts, const loader::Load& library, const loader::Unresolved& symbol) {
  Finding finding{"cxx-abi-mismatch", Severity::error,
                  fmt::format("{} is older than the compiler that built {}, and lacks {}", library.path,
                              name_of(symbol.needed_by), symbol.version),
                  origin_of(facts, {library.path, library.rule})};
  const auto newer = std::ranges::find_if(library.losers, [&](const loader::LibraryHit& copy) {
    return loader::defines(copy.path, symbol.version);
  });
  if (library.rule == loader::Rule::ld_library_path && newer != library.losers.end()) {
    finding.fix = drop_folders(facts, "LD_LIBRARY_PATH", {library.path.parent_path()});
  } else if (is_folder(facts.python->prefix / "conda-meta")) {
    finding.fix = dialect::command_line(
        {"conda", "install", "-p", facts.python->prefix.string(), "-c", "conda-forge", "libstdcxx-ng"});
  }
  return finding;
}

void check_symbols(const Facts& facts, const Import& one, Findings& findings) {
  Paths reported;
  for (const loader::Unresolved& symbol : one.unresolved) {
    const loader::Load* library = one.find(symbol.library);
    const fs::path culprit = library != nullptr ? library->path : symbol.needed_by;
    if (includes(reported, culprit) || (library != nullptr && is_intruder(facts, one, *library))) continue;
    if (library != nullptr && library->name.starts_with("libstdc++")) {
      findings.push_back(old_cxx_library(facts, *library, symbol));
    } else if (is_cached(one, symbol.needed_by)) {
      findings.push_back(stale_extension(symbol.needed_by, symbol.name()));
    } else if (toolkit::is_nvidia_library(symbol.library) || symbol.symbol.starts_with("nccl")) {
      findings.push_back(
          {symbol.symbol.starts_with("nccl") ? "nccl-version-clash" : "mixed-toolkit-components",
           Severity::error,
           fmt::format("{} needs {}, and the library that it gets is too old to have it",
                       name_of(symbol.needed_by), symbol.name()),
           {symbol.needed_by.string(), culprit.string()},
           pip(facts, {"check"})});
    } else if (symbol.symbol.starts_with("_Z") && includes(one.installed_extensions, symbol.needed_by)) {
      const std::string owner = owner_of(facts, symbol.needed_by);
      findings.push_back(
          {"cxx-abi-mismatch",
           Severity::error,
           fmt::format(
               "{} was built for another torch or C++ ABI than {}. No toolkit switch fixes that; rebuild it",
               name_of(symbol.needed_by), one.framework.describe()),
           {symbol.needed_by.string(), "undefined symbol: " + symbol.symbol},
           owner.empty() ? ""
                         : pip(facts, {"install", "--force-reinstall", "--no-deps", "--no-build-isolation",
                                       "--no-cache-dir", "--no-binary", owner, owner})});
    } else {
      continue;
    }
    reported.push_back(culprit);
  }
}

void check_imported_cudnn(const Facts& facts, const Import& one, Findings& findings) {
  const Version& wanted = one.framework.cudnn;
  const loader::Load* front = nullptr;
  Version first;
  for (const loader::Load& load : one.loads) {
    const Version version = toolkit::addon_owning(load.name) == "cudnn" && !load.path.empty()
                                ? version_of(load).head(3)
                                : Version();
    if (version.empty()) continue;
    if (front == nullptr) std::tie(front, first) = std::pair(&load, version);
    const bool is_unfit =
        !wanted.empty() && (version[0] != wanted[0] || version.release() < wanted.release());
    if (version == first && !is_unfit) continue;
    Finding finding{
        "cudnn-wrong-or-split", Severity::error,
        version == first
            ? fmt::format("{} needs cuDNN {} or a later {}.x, and gets {}", one.framework.describe(),
                          wanted.release(), wanted[0], version)
            : fmt::format("{} gets cuDNN {} with a part from {}", one.framework.name, first, version),
        origin_of(facts, {load.path, load.rule})};
    finding.evidence.push_back(real_path(front->path).string());
    add_once(finding.evidence, real_path(load.path).string());
    if (load.rule == loader::Rule::ld_library_path && (version != first || !load.losers.empty())) {
      finding.fix = drop_folders(facts, "LD_LIBRARY_PATH", {load.path.parent_path()});
    } else if (one.framework.name == "paddle") {
      finding.fix = supply_libraries(facts, {fmt::format("libcudnn.so.{}", wanted[0])}, one.framework.cuda);
    } else if (version == first) {
      finding.fix = pip(facts, {"install", fmt::format("nvidia-cudnn-cu{}>={},<{}", one.framework.cuda[0],
                                                       wanted, wanted[0] + 1)});
    }
    return findings.push_back(std::move(finding));
  }
}

/// cuDNN's Python frontend opens every cudart major that it can, and stops if there are two.
void check_one_runtime(const Facts& facts, const Import& one, Findings& findings) {
  const std::string variable = "CUDNN_FRONTEND_CUDART_LIB_NAME";
  const bool has_frontend = std::ranges::find(facts.distributions, "nvidia-cudnn-frontend",
                                              &Distribution::name) != facts.distributions.end();
  if (!has_frontend || facts.environment.has(variable) || &one != facts.gpu_framework()) return;
  Strings found;
  for (const std::string name : {"libcudart.so.12", "libcudart.so.13"}) {
    const fs::path path = one.find(name) != nullptr ? one.find(name)->path
                                                    : loader::LibrarySearch(facts.environment).find(name);
    if (!path.empty()) found.push_back(path.string());
  }
  if (found.size() < 2) return;
  findings.push_back(
      {"mixed-toolkit-components", Severity::warning,
       "cuDNN's frontend can open the runtimes of two CUDA majors, and some of its releases stop at that",
       found, set_variable(facts, variable, fmt::format("libcudart.so.{}", one.framework.cuda[0]))});
}

}  // namespace

void check_imports(const Facts& facts, Findings& findings) {
  for (const Import& one : facts.imports) {
    if (!check_shadowing(facts, one, findings)) check_imported_cudnn(facts, one, findings);
    check_missing(facts, one, findings);
    check_symbols(facts, one, findings);
    check_one_runtime(facts, one, findings);
  }
}

}  // namespace cudaenv::doctor
