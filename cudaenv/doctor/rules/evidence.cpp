// The evidence that rules share.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

/// The start-up lines that seem meant to put a folder on LD_LIBRARY_PATH.
Strings lines_naming(const Facts& facts, const fs::path& folder) {
  const std::string end = name_of(folder.parent_path()) + '/' + name_of(folder);
  Strings lines;
  for (const RcLine& line : facts.rc_lines) {
    if (line.variable == "LD_LIBRARY_PATH" && contains(line.text, end)) lines.push_back(line.describe());
  }
  return lines;
}

std::string code_for_lost(const std::string& name) {
  if (product_owning(name) != nullptr || contains(name, "-builtins")) return "library-not-on-path";
  return name.ends_with(".so") ? "unversioned-so-missing" : "cuda-major-missing";
}

}  // namespace

Strings origin_of(const Facts& facts, const std::string& name, const fs::path& part) {
  const std::string& value = facts.environment.get(name);
  const Strings entries = split(trim(value), ':');
  Strings evidence{name + (facts.environment.has(name) ? '=' + value : " is not set")};
  const auto is_behind = [&](const std::string& entry) {
    const std::string plain(before(entry, "$"));
    if (plain.empty()) return false;
    if (part.empty()) return plain == entry ? includes(entries, entry) : contains(value, plain);
    return entry == part.string() || facts.real(plain) == facts.real(part);
  };
  for (const RcLine& line : facts.rc_lines) {
    if (line.variable != name) continue;
    if (std::ranges::any_of(split(line.value, ':'), is_behind) ||
        (!part.empty() && contains(line.text, part.string() + ':')))
      evidence.push_back(line.describe());
  }
  return evidence;
}

Strings origin_of(const Facts& facts, const LibraryHit& hit) {
  if (hit.rule == Rule::ld_library_path) return origin_of(facts, "LD_LIBRARY_PATH", hit.path.parent_path());
  if (hit.rule == Rule::preload) return origin_of(facts, "LD_PRELOAD");
  const std::string_view finder = hit.rule == Rule::cache ? "/etc/ld.so.cache" : to_string(hit.rule);
  return {fmt::format("{} is found by {}", hit.path, finder)};
}

LostLibraries trace_libraries(const Facts& facts, const Strings& names, const Version& cuda,
                              const Distribution* owner) {
  if (const Strings wheels = owner != nullptr ? wheels_lacked_by(facts, *owner) : Strings();
      !wheels.empty()) {
    Strings install{"install"};
    append(install, wheels);
    return {"wheels-not-installed",
            {fmt::format("{} asks for {}", owner->folder / "METADATA", join(wheels, " "))},
            pip(facts, install)};
  }
  LostLibraries deleted{.code = "wheel-file-collision"};
  for (const Distribution& wheel : facts.distributions) {
    const auto gone = std::ranges::find_first_of(wheel.gone, names);
    if (gone == wheel.gone.end()) continue;
    deleted.evidence.push_back(
        fmt::format("{} lists {}, which is not there", wheel.folder / "RECORD", *gone));
    deleted.remedy = deleted.remedy + reinstall(facts, wheel);
  }
  if (!deleted.evidence.empty()) return deleted;
  Evidence evidence;
  Paths folders;
  Strings rest;
  for (const std::string& name : names) {
    Strings owners;
    for (const KnownInstall& install : facts.installs) {
      if (install.has_library(name)) owners.push_back(install.name);
    }
    if (const auto copies = facts.stray_copies.find(name); copies != facts.stray_copies.end()) {
      add_once(folders, copies->second[0]);
      evidence.add(fmt::format("{} is in {}, where the loader does not look", name, copies->second[0]));
      evidence.add(lines_naming(facts, copies->second[0]));
      continue;
    }
    rest.push_back(name);
    const Product* product = product_owning(name);
    evidence.add(
        product != nullptr && owners.empty()
            ? fmt::format("{} is part of {}, which is in none of the usual places", name, product->title)
            : fmt::format("{} is in {}", name, owners.empty() ? "no toolkit here" : join(owners, ", ")));
  }
  if (rest.empty()) return {"library-not-on-path", evidence.lines, add_library_folders(facts, folders)};
  const Remedy supply = supply_libraries(facts, rest, cuda);
  // The variable's new value is worked out from this shell's, so it is set before a switch adds to it.
  return {code_for_lost(rest[0]), evidence.lines,
          folders.empty() ? supply : add_library_folders(facts, folders) + supply};
}

std::string what_is_lost(const std::string& code) {
  if (code == "wheels-not-installed")
    return "was installed without the NVIDIA wheels that it declares, and lacks";
  if (code == "wheel-file-collision")
    return "needs files that have gone from their wheel, as when another that shared them is uninstalled";
  if (code == "unversioned-so-missing")
    return "opens libraries by names that runtime packages and wheels leave out";
  return "needs libraries that the loader cannot find";
}

std::string describe(const Install& toolkit) {
  return fmt::format("CUDA {} ({})", toolkit.release, toolkit.root);
}

}  // namespace cudaenv::doctor
