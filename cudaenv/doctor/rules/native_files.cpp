// Any installed package, by what its native files need and contain.

#include "doctor/rules/native_files.hpp"

namespace cudaenv::doctor {
namespace {

/// Files whose paths differ only in their numbers are variants, of which a package picks one that loads.
std::map<std::string, std::vector<const NativeFile*>> variants_in(const Package& package) {
  std::map<std::string, std::vector<const NativeFile*>> groups;
  for (const NativeFile& file : package.files) {
    std::string key = file.path.string();
    std::erase_if(key, is_digit);
    if (file.uses_gpu) groups[key].push_back(&file);
  }
  return groups;
}

bool lacks_library(const NativeFile* file) {
  return !file->linked_in_vain.empty() || !file->opened_in_vain.empty();
}

/// Of variants, the last is for the newest CUDA.
std::vector<const NativeFile*> files_that_fail(const Package& package) {
  std::vector<const NativeFile*> failing;
  bool has_working = false;
  for (const auto& [key, variants] : variants_in(package)) {
    const bool fails = std::ranges::all_of(variants, lacks_library);
    has_working = has_working || !fails;
    if (fails) failing.push_back(variants.back());
  }
  // Beside files that work, a library that does not link is a plug-in for a product that is not in use.
  std::erase_if(failing, [&](const NativeFile* file) {
    return has_working && !file->is_module && !file->linked_in_vain.empty();
  });
  return failing;
}

Severity once_gpu_is_there(const Facts& facts) {
  return facts.driver.present() || !facts.gpus.empty() ? warning : note;
}

void check_libraries(const Facts& facts, const Package& package, Reporter& report) {
  Strings names;
  Evidence evidence;
  Severity severity = once_gpu_is_there(facts);
  for (const NativeFile* file : files_that_fail(package)) {
    for (const std::string& name : file->linked_in_vain) {
      add_once(names, name);
      evidence.add(fmt::format("{} links to {}", file->path, name));
      if (file->is_module) severity = error;
    }
    for (const std::string& name : file->opened_in_vain) add_once(names, name);
    if (!file->opened_in_vain.empty())
      evidence.add(fmt::format("{} opens {} by name", file->path, file->opened_in_vain[0]));
  }
  if (names.empty()) return;
  const Distribution& owner = package.distribution;
  const Import* leader = facts.gpu_framework();
  const bool tells_release =
      std::ranges::any_of(names, [](const std::string& name) { return !release_with_soname(name).empty(); });
  const LostLibraries lost = trace_libraries(
      facts, names, tells_release || leader == nullptr ? Version() : leader->framework.cuda, &owner);
  report(severity, lost.code,
         fmt::format("{} {}: {}", owner.name, what_is_lost(lost.code), join(names, ", ")),
         {evidence.lines, lost.evidence}, lost.remedy)
      .subjects = names;
}

void check_architectures(const Facts& facts, const Package& package, Reporter& report) {
  for (const Gpu& gpu : facts.gpus) {
    const NativeFile* lacking = nullptr;
    bool has_fitting = false;
    for (const NativeFile& file : package.files) {
      if (file.gpu_code.empty()) continue;
      const bool fits = judge(file.gpu_code, gpu.capability).fit != gpucode::Fit::none;
      has_fitting = has_fitting || fits;
      if (!fits) lacking = &file;
    }
    if (has_fitting || lacking == nullptr) continue;
    report(warning, "wheel-missing-sm",
           fmt::format("{} has no code for {}", package.distribution.name, gpu.describe()),
           fmt::format("{} holds {}", lacking->path, lacking->gpu_code.all),
           rebuild(facts, package.distribution));
    return;
  }
}

void check_packages(const Facts& facts, Reporter& report) {
  for (const Package& package : facts.packages) {
    check_libraries(facts, package, report);
    check_architectures(facts, package, report);
  }
}

void check_extensions(const Facts& facts, const Import& one, Reporter& report) {
  const Framework& framework = one.framework;
  for (const Package& package : facts.packages) {
    const auto linked = std::ranges::find(package.files, framework.name, &NativeFile::framework);
    if (linked == package.files.end()) continue;
    const Distribution& own = package.distribution;
    const bool is_broken = std::ranges::any_of(one.unresolved, [&](const Unresolved& lack) {
      return one.needs_rebuild(lack) && package_with(facts, lack.needed_by) == &package;
    });
    if (const std::string made_for = companion_misfit(own, framework); !made_for.empty()) {
      report(error, "companion-wheel-mismatch",
             fmt::format("{} {} was built for {}, and Python has {}", own.name, own.version, made_for,
                         framework.describe()),
             {own.folder, linked->path}, match_companion(facts, own, framework))
          .subjects = {own.name};
    } else if (!framework.cuda.empty() && !own.is_published && !is_broken &&
               std::ranges::none_of(package.files, &NativeFile::uses_gpu)) {
      // A published wheel without GPU code is meant to be so.
      report(once_gpu_is_there(facts), "extension-without-cuda",
             fmt::format("{} has no GPU code, as when it is built with no GPU or toolkit in sight", own.name),
             linked->path, rebuild(facts, own))
          .subjects = {own.name};
    }
  }
}

}  // namespace

const Package* package_with(const Facts& facts, const fs::path& file) {
  for (const Package& package : facts.packages) {
    if (std::ranges::count(package.files, file, &NativeFile::path) > 0) return &package;
  }
  return nullptr;
}

std::string companion_misfit(const Distribution& package, const Framework& framework) {
  const std::string pin = framework_pin(package, framework);
  const Version installed = Version::leading(framework.version);
  const Version pinned = Version::leading(pin);
  if (!pinned.empty() && !installed.empty() && !pinned.release().agrees_with(installed))
    return framework.name + ' ' + pin;
  // The local part of a version names its build, as in 0.21.0+cu118 or 2.1.2+pt26cpu.
  const std::string_view build = after(package.version, "+");
  const Version digits = Version::leading(after(build, "cu"));
  if (framework.cuda.empty()) return {};
  if (build.ends_with("cpu")) return "the CPU alone";
  const bool is_other_major = digits[0] >= 90 && digits[0] / 10 != framework.cuda[0];
  return is_other_major ? fmt::format("CUDA {}.{}", digits[0] / 10, digits[0] % 10) : "";
}

const Topic native_file_rules{.always = {check_packages}, .for_each_framework = {check_extensions}};

}  // namespace cudaenv::doctor
