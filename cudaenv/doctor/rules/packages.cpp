// Which Python packages are installed: wheels that overwrite one another, and builds without CUDA.

#include <set>

#include "doctor/fixes.hpp"
#include "doctor/rules/rules.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::doctor {
namespace {

/// `nvidia-nccl` for nvidia-nccl-cu12, `onnxruntime` for onnxruntime-gpu.
std::string family_of(const std::string& name) {
  const std::size_t dash = name.rfind('-');
  const std::string_view suffix = dash == std::string::npos ? "" : std::string_view(name).substr(dash + 1);
  const bool is_variant =
      is_one_of(suffix, {"gpu", "cpu", "openvino"}) || starts_with_any(suffix, {"cu1", "cuda1", "cuda9"});
  return is_variant ? name.substr(0, dash) : name;
}

std::set<std::string> libraries_of(const Distribution& wheel) {
  std::set<std::string> files;
  for (const std::string& line :
       split(read_or_empty(wheel.folder / "RECORD", std::size_t{16} << 20U), '\n')) {
    if (toolkit::is_shared_library(before(line, ","))) files.emplace(before(line, ","));
  }
  return files;
}

/// A file or folder that both installed; empty when they keep apart.
std::string shared_by(const Distribution& left, const Distribution& right) {
  std::string family = family_of(left.name);
  if (left.folder.parent_path() != right.folder.parent_path() || family != family_of(right.name) ||
      left.name == right.name)
    return {};
  if (is_one_of(family, {"onnxruntime", "cupy"})) return family;
  if (family == "paddlepaddle") return "paddle";
  const std::set<std::string> own = libraries_of(left);
  for (const std::string& file : libraries_of(right)) {
    if (own.contains(file)) return file;
  }
  return {};
}

void check_collisions(const Facts& facts, Findings& findings) {
  const Import* leader = facts.gpu_framework();
  const auto merit = [&](const Distribution& wheel) {
    const bool fits =
        leader != nullptr && (contains(wheel.name, fmt::format("-cu{}", leader->framework.cuda[0])) ||
                              contains(wheel.name, fmt::format("-cuda{}", leader->framework.cuda[0])));
    return std::tuple(fits, wheel.name.ends_with("-gpu"), !wheel.name.ends_with("-cpu"), wheel.name);
  };
  for (const Distribution& dropped : facts.distributions) {
    if (family_of(dropped.name) == dropped.name &&
        !starts_with_any(dropped.name, {"onnxruntime", "paddle", "cupy", "tensorflow", "nvidia"}))
      continue;
    for (const Distribution& kept : facts.distributions) {
      const std::string shared = merit(kept) > merit(dropped) ? shared_by(dropped, kept) : "";
      if (shared.empty()) continue;
      findings.push_back(
          {"wheel-file-collision",
           Severity::error,
           fmt::format("{} {} and {} {} both install {}, so the later overwrote the earlier. Removing only "
                       "one breaks the other",
                       dropped.name, dropped.version, kept.name, kept.version, shared),
           {dropped.folder.string(), kept.folder.string()},
           fmt::format("{} && {}", pip(facts, {"uninstall", "-y", dropped.name, kept.name}),
                       pip(facts, {"install", "--no-deps", fmt::format("{}=={}", kept.name, kept.version)})),
           {"framework-without-gpu", "nccl-version-clash", "cudnn-wrong-or-split",
            "mixed-toolkit-components"}});
    }
  }
}

void check_cpu_builds(const Facts& facts, Findings& findings) {
  const machine::DriverFacts& driver = facts.driver;
  Version newest;
  for (const Version& release : compat::known_releases()) {
    if (!driver.present() || driver.fit(release) == compat::DriverFit::fits) newest = release;
  }
  for (const Import& one : facts.imports) {
    if (!one.framework.cuda.empty()) continue;
    // Beside a GPU framework, a CPU one is usually there as a dependency.
    const bool wastes_gpu = driver.present() && facts.gpu_framework() == nullptr;
    findings.push_back({"framework-without-gpu",
                        wastes_gpu ? Severity::warning : Severity::note,
                        one.framework.describe() + " will never use an NVIDIA GPU",
                        {one.framework.folder.string()},
                        install_build(facts, one.framework, newest)});
  }
}

}  // namespace

void check_packages(const Facts& facts, Findings& findings) {
  check_collisions(facts, findings);
  check_cpu_builds(facts, findings);
}

}  // namespace cudaenv::doctor
