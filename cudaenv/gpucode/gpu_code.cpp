#include "gpucode/gpu_code.hpp"

namespace cudaenv::gpucode {
namespace {

constexpr std::size_t lists_of_a_choosing_library = 5;

Fit fit_of(const Container& container, int capability, const Version& release) {
  const auto cubin_runs = [&](const Architecture& one) {
    return compat::cubin_runs(one, capability, release);
  };
  const auto ptx_runs = [&](const Architecture& one) { return compat::ptx_runs(one, capability); };
  if (std::ranges::any_of(container.cubins, cubin_runs)) return Fit::cubin;
  return std::ranges::any_of(container.ptx, ptx_runs) ? Fit::ptx : Fit::none;
}

std::size_t generations_in(const Container& container) {
  std::set<int> majors;
  for (const Architecture& cubin : container.cubins) majors.insert(cubin.capability / 10);
  return majors.size();
}

}  // namespace

bool Container::is_special() const {
  return !empty() && std::ranges::all_of(cubins.empty() ? ptx : cubins, &Architecture::is_special);
}

std::string Container::string() const {
  Strings names;
  for (const Architecture& one : cubins) names.push_back("sm_" + one.string());
  for (const Architecture& one : ptx) names.push_back("compute_" + one.string());
  return join(names, " ");
}

Verdict judge(const GpuCode& code, int capability) {
  Verdict verdict;
  std::vector<std::pair<std::size_t, Fit>> general;
  for (const auto& [container, count] : code.lists) {
    const Fit fit = fit_of(container, capability, code.cuda);
    verdict.total += count;
    if (fit == Fit::none) verdict.lacking += count;
    if (!container.is_special()) general.emplace_back(generations_in(container), fit);
  }
  if (general.empty()) {
    verdict.fit = fit_of(code.all, capability, code.cuda);
  } else if (code.lists.size() >= lists_of_a_choosing_library) {
    verdict.fit = std::ranges::max(general).second;
  } else {
    verdict.fit = std::ranges::min(general, {}, &std::pair<std::size_t, Fit>::second).second;
  }
  return verdict;
}

}  // namespace cudaenv::gpucode
