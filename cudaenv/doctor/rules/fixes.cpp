#include "compat/runfiles.hpp"
#include "doctor/rules/rules.hpp"
#include "selection/pairing.hpp"

namespace cudaenv::doctor {

using dialect::quote_if_needed;

namespace {

std::string request_for(const Version& release) { return release.empty() ? "latest" : release.string(); }

}  // namespace

std::string set_variable(const Facts& facts, const std::string& name, const std::string& value) {
  return typed_statement(facts.shell, name, value);
}

std::string drop_folders(const Facts& facts, const Paths& folders) {
  Strings entries = split(facts.environment.get("LD_LIBRARY_PATH"), ':');
  std::erase(entries, "");
  for (const fs::path& folder : folders)
    std::erase_if(entries, [&](const std::string& entry) { return facts.real(entry) == facts.real(folder); });
  return set_variable(facts, "LD_LIBRARY_PATH", join(entries, ":"));
}

std::string put_first(const Facts& facts, const std::string& name, const fs::path& folder) {
  const std::string& rest = facts.environment.get(name);
  return set_variable(facts, name, folder.string() + (rest.empty() ? "" : ':' + rest));
}

const KnownInstall* best_toolkit(const Facts& facts, const ToolkitFilter& wanted) {
  for (const KnownInstall& install : facts.installs) {
    if (install.is_toolkit() && wanted(install)) return &install;
  }
  return nullptr;
}

Version newest_for_driver(const Facts& facts) {
  Version newest;
  for (const Version& release : compat::known_releases()) {
    if (!facts.driver.present() || facts.driver.fit(release) == DriverFit::fits) newest = release;
  }
  return newest;
}

std::string switch_to(const Facts& facts, const Strings& request) {
  if (facts.has_hook) return "cudaenv use " + command_line(request);
  return evaluate(facts.shell,
                  fmt::format("cudaenv env {} --format {}", command_line(request), to_string(facts.shell)));
}

std::string switch_to(const Facts& facts, const Install& toolkit) {
  if (facts.selection && facts.selection->toolkit().same_place(toolkit))
    return switch_to(facts, words(facts.selection->resolved_request(true)));
  const Install* known = best_toolkit(facts, [&](const Install& other) { return other.same_place(toolkit); });
  if (known != nullptr) return switch_to(facts, Strings{known->name});
  return command_line({"cudaenv", "add", toolkit.root.string()}) + " && " +
         switch_to(facts, Strings{toolkit.release.string()});
}

Fix install_toolkit(const Version& release) {
  if (!compat::needs_runfile(release)) return "cudaenv install " + request_for(release);
  const auto runfile = compat::Runfile::of(release);
  Fix fix = runfile.install_command();
  if (!runfile.name.empty()) fix.download = runfile.name + " from " + runfile.page;
  return fix;
}

Fix switch_or_install(const Facts& facts, const ToolkitFilter& wanted, const Version& release) {
  const Install* known = best_toolkit(
      facts, [&](const KnownInstall& other) { return other.release == release && wanted(other); });
  if (known == nullptr) known = best_toolkit(facts, wanted);
  if (known != nullptr) return switch_to(facts, *known);
  Fix fix = install_toolkit(release);
  fix.command += " && " + switch_to(facts, Strings{request_for(release)});
  return fix;
}

std::string supply_libraries(const Facts& facts, const Strings& names, const Version& cuda) {
  Version wanted = cuda;
  for (const std::string& name : names) {
    const Version release = release_with_soname(name);
    // Some sonames span several majors, so cudart's has the last word.
    if (wanted.empty() || (name.starts_with("libcudart") && !release.agrees_with(wanted))) wanted = release;
  }
  const auto best_supplier = [&](bool addons_too) {
    return best_toolkit(facts, [&](const KnownInstall& other) {
      return (wanted.empty() || other.release[0] == wanted[0]) &&
             std::ranges::all_of(names, [&](const std::string& name) {
               return (!addons_too && !toolkit::addon_owning(name).empty()) || other.has_library(name);
             });
    });
  };
  if (const Install* whole = best_supplier(true)) return switch_to(facts, *whole);

  const Install* toolkit = best_supplier(false);
  if (toolkit != nullptr) wanted = toolkit->release;
  Strings request{request_for(wanted)};
  bool is_here = toolkit != nullptr;
  for (const std::string& name : names) {
    const std::string addon(toolkit::addon_owning(name));
    if (addon.empty()) continue;
    const Version suffix = toolkit::suffix_of(name);
    add_once(request, suffix.empty() ? addon : fmt::format("{}={}", addon, suffix[0]));
    is_here = is_here && std::ranges::any_of(facts.installs, [&](const KnownInstall& owner) {
                return owner.has_library(name) && selection::pairing_obstacle(owner, addon, *toolkit).empty();
              });
  }
  const std::string install = is_here ? "" : "cudaenv install " + command_line(request) + " && ";
  if (toolkit != nullptr) request[0] = toolkit->name;
  return install + switch_to(facts, request);
}

std::string pip(const Facts& facts, const Strings& arguments) {
  return quote_if_needed(facts.python ? facts.python->interpreter.string() : "python3") + " -m pip " +
         command_line(arguments);
}

std::string install_build(const Facts& facts, const Framework& framework, const Version& release) {
  const std::string& plain = framework.pip_name();
  if (!framework.builds_by_index.empty()) {
    // uv knows the address of each index.
    Version chosen = framework.builds_by_index[0];
    for (const Version& build : framework.builds_by_index) chosen = build <= release ? build : chosen;
    return command_line({"uv", "pip", "install", "--python", facts.python->interpreter.string(),
                         "--reinstall-package", plain,
                         fmt::format("--torch-backend=cu{}{}", chosen[0], chosen[1]), plain});
  }
  const std::string wanted = fmt::format(fmt::runtime(framework.gpu_requirement), release[0]);
  if (framework.upgrades_in_place) return pip(facts, {"install", "--upgrade", wanted});
  Strings uninstall{"uninstall", "-y", plain};
  for (const Distribution& other : facts.distributions) {
    if (other.name.starts_with(plain + "-c") || other.name == plain + "-gpu") uninstall.push_back(other.name);
  }
  return pip(facts, uninstall) + " && " + pip(facts, {"install", wanted});
}

std::string as_owner_of(const Facts& facts, const fs::path& folder, const Strings& command) {
  return (facts.at(folder).is_writable ? "" : "sudo ") + command_line(command);
}

Strings origin_of(const Facts& facts, const std::string& name, const fs::path& part) {
  const std::string& value = facts.environment.get(name);
  Strings evidence{name + (facts.environment.has(name) ? '=' + value : " is not set")};
  const auto is_behind = [&](const std::string& entry) {
    const std::string plain(before(entry, "$"));
    if (plain.empty()) return false;
    if (part.empty()) return contains(value, plain);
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

std::string describe(const Install& toolkit) {
  return fmt::format("CUDA {} ({})", toolkit.release, toolkit.root);
}

}  // namespace cudaenv::doctor
