#include "python/torch_limits.hpp"

namespace cudaenv::python {
namespace {

/// From a row such as `'12.8': ((6, 0, 0), (14, 0)),`, whose last number is the first that is too new.
int limit_in(std::string_view source, std::string_view table, const Version& release) {
  const std::string rows = replace_all(before(after(source, fmt::format("\n{}", table)), "}"), "\"", "'");
  const std::string_view row = before(after(rows, fmt::format("'{}':", release)), "\n");
  return std::max(Version::leading(row.substr(row.rfind('(') + 1))[0] - 1, 0);
}

}  // namespace

TorchLimits TorchLimits::of(const std::optional<Python>& python, const Version& release) {
  for (const fs::path& site : python ? python->site_folders : Paths()) {
    if (const auto source = read_file(site / "torch/utils/cpp_extension.py", std::size_t{32} << 10U))
      return {limit_in(*source, "CUDA_GCC_VERSIONS", release),
              limit_in(*source, "CUDA_CLANG_VERSIONS", release)};
  }
  return {};
}

std::string TorchLimits::refusal(const HostCompiler& compiler, const Version& release) const {
  return fmt::format("{} is too new for torch's extensions, which with CUDA {} take up to {}",
                     compiler.describe(), release, limit_for(compiler));
}

std::optional<HostCompiler> compiler_of_torch(const Environment& environment) {
  const std::string& named = environment.get("CXX");
  return toolkit::identify_compiler(named.empty() ? "c++" : named, environment);
}

}  // namespace cudaenv::python
