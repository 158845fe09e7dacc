#include "doctor/fixes.hpp"

#include <unistd.h>

#include <array>

#include "compat/runfiles.hpp"
#include "selection/pairing.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::doctor {

std::string set_variable(const Facts& facts, const std::string& name, const std::string& value) {
  const std::string word = dialect::quote_if_needed(name);
  if (facts.shell == dialect::Shell::fish)
    return value.empty() ? "set -e " + word
                         : fmt::format("set -gx {} {}", word, dialect::quote(dialect::Shell::fish, value));
  if (facts.shell == dialect::Shell::tcsh)
    return value.empty() ? "unsetenv " + word
                         : fmt::format("setenv {} {}", word, dialect::quote_if_needed(value));
  return value.empty() ? "unset " + word : fmt::format("export {}={}", word, dialect::quote_if_needed(value));
}

std::string drop_folders(const Facts& facts, const std::string& name, const Paths& folders) {
  Strings entries = split(facts.environment.get(name), ':');
  std::erase_if(entries, [&](const std::string& entry) {
    return entry.empty() ||
           std::ranges::any_of(folders, [&](const fs::path& folder) { return same_file(entry, folder); });
  });
  return set_variable(facts, name, join(entries, ":"));
}

std::string put_first(const Facts& facts, const std::string& name, const fs::path& folder) {
  const std::string& rest = facts.environment.get(name);
  return set_variable(facts, name, fmt::format("{}{}{}", folder, rest.empty() ? "" : ":", rest));
}

std::string switch_to(const Facts& facts, const Strings& request) {
  if (facts.has_hook) return "cudaenv use " + dialect::command_line(request);
  const std::string command =
      fmt::format("cudaenv env {} --format {}", dialect::command_line(request), to_string(facts.shell));
  if (facts.shell == dialect::Shell::fish) return command + " | source";
  return facts.shell == dialect::Shell::tcsh ? fmt::format("eval \"`{}`\"", command)
                                             : fmt::format("eval \"$({})\"", command);
}

std::string switch_to(const Facts& facts, const toolkit::Install& toolkit) {
  if (facts.selection && facts.selection->toolkit().same_place(toolkit))
    return switch_to(facts, words(facts.selection->resolved_request(true)));
  const toolkit::Install* known =
      facts.installs.best([&](const toolkit::Install& other) { return other.same_place(toolkit); });
  if (known != nullptr) return switch_to(facts, Strings{known->name});
  return fmt::format("{} && {}", dialect::command_line({"cudaenv", "add", toolkit.root.string()}),
                     switch_to(facts, Strings{toolkit.release.string()}));
}

std::string install_toolkit(const Version& release) {
  if (compat::needs_runfile(release)) return compat::Runfile::of(release).install_command();
  return "cudaenv install " + (release.empty() ? "latest" : release.string());
}

void name_runfile_page(Finding& finding) {
  const Version version = Version::leading(after(finding.fix, "cudaenv install ./cuda_"));
  if (version.empty()) return;
  const compat::Runfile runfile = compat::Runfile::of(version);
  finding.message += fmt::format(". First download {} from {} into this folder", runfile.name, runfile.page);
}

std::string switch_or_install(const Facts& facts, const registry::Registry::Filter& wanted,
                              const Version& release) {
  const toolkit::Install* known = facts.installs.best(
      [&](const toolkit::Install& toolkit) { return toolkit.release == release && wanted(toolkit); });
  if (known == nullptr) known = facts.installs.best(wanted);
  if (known != nullptr) return switch_to(facts, *known);
  const std::string request = release.empty() ? "latest" : release.string();
  return fmt::format("{} && {}", install_toolkit(release), switch_to(facts, Strings{request}));
}

std::string supply_libraries(const Facts& facts, const Strings& names, const Version& cuda) {
  Version wanted = cuda;
  for (const std::string& name : names) {
    const Version release = release_with_soname(name);
    // Some sonames span several majors, so cudart's has the last word.
    if (wanted.empty() || (name.starts_with("libcudart") && !release.agrees_with(wanted))) wanted = release;
  }
  const auto supplies = [&](const toolkit::Install& toolkit, bool addons_too) {
    return (wanted.empty() || toolkit.release[0] == wanted[0]) &&
           std::ranges::all_of(names, [&](const std::string& name) {
             return (!addons_too && !toolkit::addon_owning(name).empty()) ||
                    includes(facts.installs.with_library(name), &toolkit);
           });
  };
  const toolkit::Install* toolkit =
      facts.installs.best([&](const toolkit::Install& one) { return supplies(one, true); });
  if (toolkit != nullptr) return switch_to(facts, *toolkit);

  toolkit = facts.installs.best([&](const toolkit::Install& one) { return supplies(one, false); });
  if (toolkit != nullptr) wanted = toolkit->release;
  Strings request{wanted.empty() ? "latest" : wanted.string()};
  bool is_here = toolkit != nullptr;
  for (const std::string& name : names) {
    const std::string addon(toolkit::addon_owning(name));
    if (addon.empty()) continue;
    add_once(request, toolkit::suffix_of(name).empty()
                          ? addon
                          : fmt::format("{}={}", addon, toolkit::suffix_of(name)[0]));
    is_here =
        is_here && std::ranges::any_of(facts.installs.with_library(name), [&](const toolkit::Install* owner) {
          return selection::pairing_obstacle(*owner, addon, *toolkit).empty();
        });
  }
  const std::string install =
      is_here ? "" : fmt::format("cudaenv install {} && ", dialect::command_line(request));
  if (toolkit != nullptr) request[0] = toolkit->name;
  return install + switch_to(facts, request);
}

std::string pip(const Facts& facts, const Strings& arguments) {
  Strings command{facts.python ? facts.python->interpreter.string() : "python3", "-m", "pip"};
  append(command, arguments);
  return dialect::command_line(command);
}

std::string install_build(const Facts& facts, const python::Framework& framework, const Version& release) {
  const std::string& name = framework.name;
  if (name == "torch") {
    // torch's builds differ only by the index that they come from, and uv knows each one's address.
    const std::array<Version, 9> builds{
        {{10, 2}, {11, 3}, {11, 7}, {11, 8}, {12, 1}, {12, 4}, {12, 6}, {12, 8}, {13, 0}}};
    Version chosen = builds[0];
    for (const Version& build : builds) chosen = build <= release ? build : chosen;
    return dialect::command_line({"uv", "pip", "install", "--python", facts.python->interpreter.string(),
                                  "--reinstall-package", "torch",
                                  fmt::format("--torch-backend=cu{}{}", chosen[0], chosen[1]), "torch"});
  }
  if (name == "jax") return pip(facts, {"install", "--upgrade", fmt::format("jax[cuda{}]", release[0])});
  Strings old{name == "paddle" ? "paddlepaddle" : name};
  std::string wanted = old[0] + "-gpu";
  if (name == "cupy") wanted = fmt::format("cupy-cuda{}x", release[0]);
  if (name == "tensorflow") wanted = "tensorflow[and-cuda]";
  for (const Distribution& installed : facts.distributions) {
    if (installed.name.starts_with(old[0] + "-c") || installed.name == old[0] + "-gpu")
      old.push_back(installed.name);
  }
  old.insert(old.begin(), {"uninstall", "-y"});
  return fmt::format("{} && {}", pip(facts, old), pip(facts, {"install", wanted}));
}

std::string as_owner_of(const fs::path& folder, const Strings& command) {
  return fmt::format("{}{}", ::access(folder.c_str(), W_OK) == 0 ? "" : "sudo ",
                     dialect::command_line(command));
}

Strings origin_of(const Facts& facts, const std::string& name, const std::string& part) {
  const std::string& value = facts.environment.get(name);
  Strings evidence{facts.environment.has(name) ? fmt::format("{}={}", name, value) : name + " is not set"};
  const auto is_behind = [&](const std::string& entry) {
    const std::string plain(before(entry, "$"));
    if (plain.empty()) return false;
    return part.empty() ? contains(value, plain) : plain == part || entry == part || same_file(plain, part);
  };
  for (const RcLine& line : facts.rc_lines) {
    if (line.variable != name) continue;
    if (std::ranges::any_of(split(line.value, ':'), is_behind) ||
        (!part.empty() && contains(line.text, part + ':')))
      add_once(evidence, line.describe());
  }
  return evidence;
}

Strings origin_of(const Facts& facts, const loader::LibraryHit& hit) {
  if (hit.rule == loader::Rule::ld_library_path)
    return origin_of(facts, "LD_LIBRARY_PATH", hit.path.parent_path().string());
  if (hit.rule == loader::Rule::preload) return origin_of(facts, "LD_PRELOAD");
  return {fmt::format("{} is found by {}", hit.path,
                      hit.rule == loader::Rule::cache ? "/etc/ld.so.cache" : to_string(hit.rule))};
}

std::string describe(const toolkit::Install& toolkit) {
  return fmt::format("CUDA {} ({})", toolkit.release, toolkit.root);
}

}  // namespace cudaenv::doctor
