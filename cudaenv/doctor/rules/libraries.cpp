// The cudart, cuDNN and NCCL that a native program gets.

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/cudnn.hpp"
#include "toolkit/file_versions.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::doctor {
namespace {

std::string code_for(std::string_view component) {
  if (component == "cudnn") return "cudnn-wrong-or-split";
  return component == "nccl" ? "nccl-version-clash" : "mixed-toolkit-components";
}

/// The entries of LD_LIBRARY_PATH that lead to this file.
Paths folders_giving(const Facts& facts, const fs::path& file) {
  Paths folders = facts.environment.folders("LD_LIBRARY_PATH");
  std::erase_if(folders, [&](const fs::path& folder) {
    return std::ranges::none_of(list_names(folder, toolkit::stem_of(name_of(file))),
                                [&](const std::string& name) { return same_file(folder / name, file); });
  });
  return folders;
}

/// Takes a file off the search path, or failing that puts the toolkit ahead of it.
void displace(const Facts& facts, const fs::path& file, Finding& finding) {
  const Paths folders = folders_giving(facts, file);
  for (const fs::path& folder : folders)
    append(finding.evidence, origin_of(facts, "LD_LIBRARY_PATH", folder.string()));
  if (!folders.empty()) {
    finding.fix = drop_folders(facts, "LD_LIBRARY_PATH", folders);
  } else if (facts.toolkit) {
    finding.fix = switch_to(facts, *facts.toolkit);
  }
}

/// Whether the stray part of a cuDNN is of the same release as the one that it replaces.
bool has_twin_part(const probe::ComponentReport& component) {
  if (component.component != "cudnn" || component.offender == component.path) return false;
  const std::string name =
      fmt::format("{}.so.{}", toolkit::stem_of(name_of(component.offender)), component.version[0]);
  const Version own = toolkit::cudnn_part_version(component.path.parent_path() / name);
  return !own.empty() && own.head(3) == toolkit::cudnn_part_version(component.offender).head(3);
}

void check_verdict(const Facts& facts, const probe::ComponentReport& component, Findings& findings) {
  const bool is_runtime = component.component == "cudart";
  // A newer runtime serves what an older toolkit built, and two copies of one cuDNN release mix well.
  const bool is_newer = is_runtime && facts.toolkit && component.version.release() >= facts.toolkit->release;
  const bool is_harmless = is_newer || has_twin_part(component);
  const bool is_for_other_cuda = component.status == probe::Status::foreign &&
                                 component.compatible == false && !component.is_pythons &&
                                 component.component == "cudnn" && facts.gpu_framework() == nullptr;
  if (component.status != probe::Status::broken &&
      (component.status != probe::Status::mismatch || is_harmless) && !is_for_other_cuda)
    return;
  const bool is_in_pieces = component.status == probe::Status::broken ||
                            (!is_for_other_cuda && component.offender != component.path);
  Finding finding{
      is_runtime && is_in_pieces ? "toolkit-incomplete" : code_for(component.component),
      is_in_pieces ? Severity::error : Severity::warning,
      fmt::format("{} {}: {}", toolkit::title_of(component.component), component.version, component.detail),
      {component.path.string()}};
  if (!component.offender.empty()) add_once(finding.evidence, component.offender.string());
  // Of a mixed cuDNN, drop whichever half LD_LIBRARY_PATH supplies.
  displace(facts, folders_giving(facts, component.offender).empty() ? component.path : component.offender,
           finding);
  if (is_for_other_cuda)
    finding.fix = fmt::format("cudaenv install cudnn && {}", switch_to(facts, *facts.toolkit));
  findings.push_back(std::move(finding));
}

void check_header(const Facts& facts, const probe::ComponentReport& component, Findings& findings) {
  if (!facts.can_compile() || component.is_pythons ||
      (component.status != probe::Status::ok && component.status != probe::Status::foreign))
    return;
  const toolkit::LibraryInfo& library = *toolkit::library_info(component.component);
  toolkit::Contents files = facts.toolkit_files;
  for (const fs::path& folder : toolkit::header_folders("/usr"))
    files.add_folder("include", folder,
                     [&](std::string_view name) { return toolkit::addon_owning(name) == library.component; });
  const fs::path header = toolkit::version_header(files, library);
  const Version declared = toolkit::header_version(header, library);
  if (declared.agrees_with(component.version)) return;
  Finding finding{code_for(component.component),
                  Severity::warning,
                  fmt::format("Builds include {} {}'s header, and then load {}", library.title, declared,
                              component.version),
                  {header.string(), component.path.string()}};
  displace(facts, component.path, finding);
  if (component.status == probe::Status::ok)
    finding.fix = fmt::format("cudaenv install {}", component.component);
  findings.push_back(std::move(finding));
}

Version nccl_version(const fs::path& library) {
  toolkit::Contents alone;
  alone.add("lib/libnccl.so.2", library);
  const Version embedded = toolkit::embedded_version(alone, *toolkit::library_info("nccl"));
  return embedded.empty() ? toolkit::file_name_version(library) : embedded;
}

/// Ranks that mpirun or sudo starts lose LD_LIBRARY_PATH, and get the other copy.
void check_two_nccls(const Facts& facts, Findings& findings) {
  const std::vector<loader::LibraryHit> copies =
      loader::LibrarySearch(facts.environment).copies("libnccl.so.2");
  if (copies.size() < 2 || copies[0].rule != loader::Rule::ld_library_path || facts.switched) return;
  const Version first = nccl_version(copies[0].path);
  for (const loader::LibraryHit& other : copies) {
    if (other.rule == loader::Rule::ld_library_path || nccl_version(other.path).agrees_with(first)) continue;
    Finding finding{"nccl-version-clash",
                    Severity::warning,
                    fmt::format("This shell gets NCCL {}, and a process without its LD_LIBRARY_PATH, such as "
                                "a remote rank, gets {}",
                                first, nccl_version(other.path)),
                    {real_path(copies[0].path).string(), real_path(other.path).string()}};
    displace(facts, copies[0].path, finding);
    return findings.push_back(std::move(finding));
  }
}

/// Why a link in a library folder does harm; empty when it does none.
std::string harm_of(const Facts& facts, const fs::path& link, bool is_system_folder) {
  const fs::path real = real_path(link);
  if (real.empty()) return "leads nowhere";
  const bool is_packaged =
      is_within(link_target(link), "/etc/alternatives") || same_file(real.parent_path(), link.parent_path());
  const probe::ComponentReport* used = facts.report.find(component_of_library(name_of(link)));
  if (!is_system_folder || is_packaged || used == nullptr || facts.switched) return {};
  const fs::path own = real_path(
      facts.toolkit_files.find("lib/" + facts.toolkit_files.soname(toolkit::stem_of(name_of(link)))));
  return is_file(own) && !same_file(own, real)
             ? fmt::format("leads to {}, while the toolkit has {}", real, own)
             : "";
}

void check_links(const Facts& facts, Findings& findings) {
  Paths system{"/usr/lib", "/usr/lib64", fmt::format("/usr/lib/{}-linux-gnu", host_processor()),
               "/usr/local/lib"};
  Paths folders = system;
  append(folders, facts.environment.folders("LD_LIBRARY_PATH"));
  if (facts.toolkit) folders.push_back(facts.toolkit_home / "lib64");
  Paths seen;
  for (const fs::path& folder : folders) {
    if (includes(seen, real_path(folder))) continue;
    seen.push_back(real_path(folder));
    for (const std::string& name : list_names(folder, "lib")) {
      const fs::path link = folder / name;
      const std::string harm =
          toolkit::is_nvidia_library(name) && toolkit::is_shared_library(name) && is_link(link)
              ? harm_of(facts, link, includes(system, folder))
              : "";
      if (harm.empty()) continue;
      findings.push_back({code_for(component_of_library(name)),
                          Severity::warning,
                          fmt::format("{} is a stale link: it {}", link, harm),
                          {fmt::format("{} -> {}", link, link_target(link))},
                          as_owner_of(folder, {"rm", link.string()}),
                          {"unversioned-so-missing", "cuda-major-missing"}});
    }
  }
}

}  // namespace

void check_libraries(const Facts& facts, Findings& findings) {
  check_links(facts, findings);
  for (const probe::ComponentReport& component : facts.report.components) {
    if (component.component == "nvcc") continue;
    check_verdict(facts, component, findings);
    if (component.component != "cudart") check_header(facts, component, findings);
  }
  check_two_nccls(facts, findings);
}

}  // namespace cudaenv::doctor
