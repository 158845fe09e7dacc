// What goes wrong when Python loads a framework: the same plan that `why` prints.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv {
namespace {

Version version_of(const Load& load) {
  return addon_owning(load.name) == "cudnn" ? cudnn_part_version(load.path) : file_name_version(load.path);
}

/// Whether a variable put another file in place of one that the wheels have, or of a part of one.
bool is_intruder(const Facts& facts, const Import& one, const Load& load) {
  if (load.path.empty() || load.by_path || (load.rule != Rule::ld_library_path && load.rule != Rule::preload))
    return false;
  const fs::path own = one.wheels.contents.find("lib/" + load.name);
  return !own.empty() && !same_file(own, load.path) && !is_in_packages(real_path(load.path), *facts.python);
}

Severity harm_of(const Import& one, const Load& load) {
  const std::string component = component_of_library(load.name);
  const auto wheel = one.wheels.versions.find(component);
  const Version own = wheel == one.wheels.versions.end() ? Version() : wheel->second.head(3);
  const Version other = version_of(load).head(3);
  if (std::ranges::find(one.unresolved, load.name, &Unresolved::library) != one.unresolved.end())
    return Severity::error;
  if (own.empty() || other.empty()) return Severity::warning;
  if (other == own) return Severity::note;
  // A part works only with the front library of its own release.
  const std::string front = cat(library_info(component)->stem, ".so.", suffix_of(load.name));
  const Load* loaded = one.find(front);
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
  for (const Load& load : one.loads) {
    if (!is_intruder(facts, one, load) || harm_of(one, load) == Severity::note) continue;
    finding.severity = std::min(finding.severity, harm_of(one, load));
    is_preloaded = is_preloaded || load.rule == Rule::preload;
    const std::string title =
        title_of(component_of_library(load.name).empty() ? load.name : component_of_library(load.name));
    if (!includes(names, title))
      finding.evidence.push_back(
          cat(real_path(load.path), " replaces ", one.wheels.contents.find("lib/" + load.name)));
    add_once(names, title);
    std::vector<LibraryHit> hits{{load.path, load.rule}};
    append(hits, load.losers);
    for (const LibraryHit& hit : hits) {
      if (hit.rule > Rule::ld_library_path || is_in_packages(real_path(hit.path), *facts.python)) break;
      add_once(folders, hit.path.parent_path());
      for (const std::string& line : origin_of(facts, hit)) add_once(finding.evidence, line);
    }
  }
  if (names.empty()) return false;
  finding.message = cat(is_preloaded ? "LD_PRELOAD" : "LD_LIBRARY_PATH", " gives ", one.framework.describe(),
                        " another ", join(names, " and "), " than the one in its wheels");
  const auto lacking = std::ranges::find_if(
      one.unresolved, [](const Unresolved& symbol) { return is_nvidia_library(symbol.library); });
  if (lacking != one.unresolved.end()) finding.message += cat(", which lacks ", lacking->name());
  finding.fix =
      is_preloaded ? set_variable(facts, "LD_PRELOAD", "") : drop_folders(facts, "LD_LIBRARY_PATH", folders);
  findings.push_back(std::move(finding));
  return true;
}

bool is_cached(const Import& one, const fs::path& file) { return includes(one.cached_extensions, file); }

Finding stale_extension(const fs::path& file, const std::string& lack) {
  return {"stale-build-cache",
          Severity::error,
          cat("A cached extension was built for another torch or toolkit, and needs ", lack),
          {file.string()},
          command_line({"rm", "-rf", file.parent_path().string()})};
}

/// Whether an unversioned name led to the library of another CUDA major.
bool is_other_major(const Load& load, const Framework& framework) {
  const Version release = load.name.ends_with(".so") ? release_with_soname(load.linkage.soname) : Version();
  return !release.empty() && release[0] != framework.cuda[0];
}

void report_missing(const Facts& facts, const Import& one, const std::vector<const Load*>& loads,
                    Findings& findings) {
  const Framework& framework = one.framework;
  const bool is_extension = includes(one.installed_extensions, loads[0]->needed_by);
  const bool is_unversioned = loads[0]->path.empty() && loads[0]->name.ends_with(".so");
  Finding finding{.code = is_unversioned ? "unversioned-so-missing" : "cuda-major-missing",
                  .evidence = origin_of(facts, "LD_LIBRARY_PATH"),
                  .leads_to = {"framework-without-gpu"}};
  Strings names;
  for (const Load* load : loads) {
    names.push_back(load->name);
    add_once(finding.evidence,
             load->path.empty() ? cat("asked for by ", is_extension ? load->needed_by : framework.folder)
                                : cat(load->name, " leads to ", real_path(load->path), ", of another CUDA"));
  }
  finding.message =
      cat(is_extension ? loads[0]->needed_by.string() : framework.describe(),
          is_unversioned ? " opens libraries by names that runtime packages and wheels leave out: "
                         : " needs libraries that the loader cannot find: ",
          join(names, ", "));
  finding.fix = supply_libraries(facts, names, framework.cuda);
  findings.push_back(finding);
  if (!is_one_of(framework.name, {"tensorflow", "jax", "onnxruntime"})) return;
  findings.push_back({"framework-without-gpu",
                      Severity::warning,
                      cat(framework.name, " will fall back to the CPU"),
                      {framework.folder.string()},
                      finding.fix});
}

void check_missing(const Facts& facts, const Import& one, Findings& findings) {
  std::vector<const Load*> missing;
  for (const Load& load : one.loads) {
    if (!load.damage.empty()) {
      findings.push_back(
          {"toolkit-incomplete",
           Severity::error,
           cat(one.framework.name, " cannot load ", load.name, ", which ", load.damage, ". Install it again"),
           {load.path.string()}});
    }
    const bool is_missing = is_nvidia_library(load.name) && one.find(load.name) == nullptr;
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
    const std::string relative(after(file.string(), cat(installed.folder.parent_path(), '/')));
    if (!relative.empty() &&
        contains('\n' + read_or_empty(installed.folder / "RECORD"), cat('\n', relative, ',')))
      return installed.name;
  }
  return {};
}

Finding old_cxx_library(const Facts& facts, const Load& library, const Unresolved& symbol) {
  Finding finding{"cxx-abi-mismatch", Severity::error,
                  cat(library.path, " is older than the compiler that built ", name_of(symbol.needed_by),
                      ", and lacks ", symbol.version),
                  origin_of(facts, {library.path, library.rule})};
  const auto newer = std::ranges::find_if(
      library.losers, [&](const LibraryHit& copy) { return defines(copy.path, symbol.version); });
  if (library.rule == Rule::ld_library_path && newer != library.losers.end()) {
    finding.fix = drop_folders(facts, "LD_LIBRARY_PATH", {library.path.parent_path()});
  } else if (is_folder(facts.python->prefix / "conda-meta")) {
    finding.fix = command_line(
        {"conda", "install", "-p", facts.python->prefix.string(), "-c", "conda-forge", "libstdcxx-ng"});
  }
  return finding;
}

void check_symbols(const Facts& facts, const Import& one, Findings& findings) {
  Paths reported;
  for (const Unresolved& symbol : one.unresolved) {
    const Load* library = one.find(symbol.library);
    const fs::path culprit = library != nullptr ? library->path : symbol.needed_by;
    if (includes(reported, culprit) || (library != nullptr && is_intruder(facts, one, *library))) continue;
    if (library != nullptr && library->name.starts_with("libstdc++")) {
      findings.push_back(old_cxx_library(facts, *library, symbol));
    } else if (is_cached(one, symbol.needed_by)) {
      findings.push_back(stale_extension(symbol.needed_by, symbol.name()));
    } else if (is_nvidia_library(symbol.library) || symbol.symbol.starts_with("nccl")) {
      findings.push_back(
          {symbol.symbol.starts_with("nccl") ? "nccl-version-clash" : "mixed-toolkit-components",
           Severity::error,
           cat(name_of(symbol.needed_by), " needs ", symbol.name(),
               ", and the library that it gets is too old to have it"),
           {symbol.needed_by.string(), culprit.string()},
           pip(facts, {"check"})});
    } else if (symbol.symbol.starts_with("_Z") && includes(one.installed_extensions, symbol.needed_by)) {
      const std::string owner = owner_of(facts, symbol.needed_by);
      findings.push_back(
          {"cxx-abi-mismatch",
           Severity::error,
           cat(name_of(symbol.needed_by), " was built for another torch or C++ ABI than ",
               one.framework.describe(), ". No toolkit switch fixes that; rebuild it"),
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

void check_cudnn(const Facts& facts, const Import& one, Findings& findings) {
  const Version& wanted = one.framework.cudnn;
  const Load* front = nullptr;
  Version first;
  for (const Load& load : one.loads) {
    const Version version =
        addon_owning(load.name) == "cudnn" && !load.path.empty() ? version_of(load).head(3) : Version();
    if (version.empty()) continue;
    if (front == nullptr) std::tie(front, first) = std::pair(&load, version);
    const bool is_unfit =
        !wanted.empty() && (version[0] != wanted[0] || version.release() < wanted.release());
    if (version == first && !is_unfit) continue;
    Finding finding{"cudnn-wrong-or-split", Severity::error,
                    version == first
                        ? cat(one.framework.describe(), " needs cuDNN ", wanted.release(), " or a later ",
                              wanted[0], ".x, and gets ", version)
                        : cat(one.framework.name, " gets cuDNN ", first, " with a part from ", version),
                    origin_of(facts, {load.path, load.rule})};
    finding.evidence.push_back(real_path(front->path).string());
    add_once(finding.evidence, real_path(load.path).string());
    if (load.rule == Rule::ld_library_path && (version != first || !load.losers.empty())) {
      finding.fix = drop_folders(facts, "LD_LIBRARY_PATH", {load.path.parent_path()});
    } else if (one.framework.name == "paddle") {
      finding.fix = supply_libraries(facts, {cat("libcudnn.so.", wanted[0])}, one.framework.cuda);
    } else if (version == first) {
      finding.fix =
          pip(facts,
              {"install", cat("nvidia-cudnn-cu", one.framework.cuda[0], ">=", wanted, ",<", wanted[0] + 1)});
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
    const fs::path path =
        one.find(name) != nullptr ? one.find(name)->path : LibrarySearch(facts.environment).find(name);
    if (!path.empty()) found.push_back(path.string());
  }
  if (found.size() < 2) return;
  findings.push_back(
      {"mixed-toolkit-components", Severity::warning,
       "cuDNN's frontend can open the runtimes of two CUDA majors, and some of its releases stop at that",
       found, set_variable(facts, variable, cat("libcudart.so.", one.framework.cuda[0]))});
}

}  // namespace

void check_imports(const Facts& facts, Findings& findings) {
  for (const Import& one : facts.imports) {
    if (!check_shadowing(facts, one, findings)) check_cudnn(facts, one, findings);
    check_missing(facts, one, findings);
    check_symbols(facts, one, findings);
    check_one_runtime(facts, one, findings);
  }
}

}  // namespace cudaenv
