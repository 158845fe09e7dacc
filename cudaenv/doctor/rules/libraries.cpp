// The cudart and the add-ons that a native program gets.

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {
namespace {

using probe::Status;

std::string code_for(std::string_view component) {
  if (component == "cudnn") return "cudnn-wrong-or-split";
  return component == "nccl" ? "nccl-version-clash" : "mixed-toolkit-components";
}

/// Takes a file off the search path, or failing that puts the toolkit ahead of it.
Remedy displace(const Facts& facts, const fs::path& file, Evidence& evidence) {
  const Paths folders = facts.at(file).given_by;
  for (const fs::path& folder : folders) evidence.add(origin_of(facts, "LD_LIBRARY_PATH", folder));
  if (!folders.empty()) return drop_folders(facts, folders);
  return facts.toolkit ? switch_to(facts, *facts.toolkit) : Remedy();
}

/// Whether a framework of the toolkit's own CUDA loads that file.
bool serves_framework(const Facts& facts, const ComponentReport& library) {
  return facts.toolkit && std::ranges::any_of(facts.imports, [&](const Import& one) {
           return one.framework.cuda[0] == facts.toolkit->release[0] &&
                  std::ranges::count(one.loads, library.path, &Library::real) > 0;
         });
}

void check_verdict(const Facts& facts, const ComponentReport& library, Reporter& report) {
  const bool is_runtime = library.component == "cudart";
  // A newer runtime serves what an older toolkit built, and two copies of one release mix well.
  const bool is_newer = is_runtime && facts.toolkit && library.version.release() >= facts.toolkit->release;
  const bool clashes =
      library.status == Status::mismatch && !is_newer && !includes(facts.with_twin_part, library.component);
  const bool is_for_other_cuda = library.component == "cudnn" && library.status == Status::foreign &&
                                 library.compatible == false && !library.is_pythons &&
                                 (facts.gpu_framework() == nullptr || serves_framework(facts, library));
  const bool is_in_pieces = library.status == Status::broken || (clashes && library.offender != library.path);
  if (!is_in_pieces && !clashes && !is_for_other_cuda) return;
  Evidence evidence{library.path, library.offender};
  // Of a mixed cuDNN, drop whichever half LD_LIBRARY_PATH supplies.
  Remedy fix = displace(facts, facts.at(library.offender).given_by.empty() ? library.path : library.offender,
                        evidence);
  if (is_for_other_cuda && facts.toolkit)
    fix =
        supply_libraries(facts, {fmt::format("libcudnn.so.{}", library.version[0])}, facts.toolkit->release);
  report(is_in_pieces || (is_for_other_cuda && facts.gpu_framework() != nullptr) ? error : warning,
         is_runtime && is_in_pieces ? "toolkit-incomplete" : code_for(library.component),
         fmt::format("{} {}: {}", toolkit::title_of(library.component), library.version, library.detail),
         evidence, fix);
}

void check_header(const Facts& facts, const ComponentReport& library, Reporter& report) {
  const bool loads = library.status == Status::ok || library.status == Status::foreign;
  if (!loads || !facts.addon_headers.contains(library.component)) return;
  const auto& [header, declared] = facts.addon_headers.at(library.component);
  if (declared.agrees_with(library.version)) return;
  Evidence evidence{header, library.path};
  const Remedy fix = displace(facts, library.path, evidence);
  report(warning, code_for(library.component),
         fmt::format("Builds include {} {}'s header, and then load {}", toolkit::title_of(library.component),
                     declared, library.version),
         evidence, library.status == Status::ok ? install_addon(facts, library.component) : fix);
}

void check_probed_libraries(const Facts& facts, Reporter& report) {
  for (const ComponentReport& library : facts.report.components) {
    if (library.component != "nvcc") check_verdict(facts, library, report);
    check_header(facts, library, report);
  }
}

/// Ranks that mpirun or sudo starts lose LD_LIBRARY_PATH, and get the other copy.
void check_two_nccls(const Facts& facts, Reporter& report) {
  for (const VersionedFile& other : facts.nccl_copies) {
    const VersionedFile& first = facts.nccl_copies[0];
    if (other.version.agrees_with(first.version)) continue;
    Evidence evidence{facts.real(first.path), facts.real(other.path)};
    const Remedy fix = displace(facts, first.path, evidence);
    report(warning, "nccl-version-clash",
           fmt::format("This shell gets NCCL {}, and a process without its LD_LIBRARY_PATH, such as a remote "
                       "rank, gets {}",
                       first.version, other.version),
           evidence, fix);
    return;
  }
}

void check_library_links(const Facts& facts, Reporter& report) {
  for (const auto& [link, target, real, toolkits_own] : facts.library_links) {
    const std::string component = component_of_library(name_of(link));
    const std::string leads = fmt::format("{} -> {}", link, target);
    if (real.empty()) {
      // The loader passes over it, so removing it cures no error.
      report(warning, code_for(component), fmt::format("{} is a stale link: it leads nowhere", link), leads,
             as_owner_of(facts, link.parent_path(), {"rm", link.string()}))
          .incidental = true;
    } else if (!toolkits_own.empty() && facts.report.find(component) != nullptr && !facts.switched) {
      // Something may need it, so the toolkit is only put ahead of it.
      report(warning, code_for(component),
             fmt::format("{} leads to {}, while the toolkit has {}", link, real, toolkits_own), leads,
             switch_to(facts, *facts.toolkit));
    }
  }
}

}  // namespace

const Topic library_rules{.always = {check_library_links, check_probed_libraries, check_two_nccls}};

}  // namespace cudaenv::doctor
