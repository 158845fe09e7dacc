// Which GPUs a framework has code for.

#include "doctor/gather/gather.hpp"
#include "gpucode/reading.hpp"

namespace cudaenv::doctor {
namespace {

gpucode::GpuCode listed_in(std::string_view text) {
  gpucode::GpuCode code;
  for (const std::string& item : split(text, ',')) {
    const Version capability = Version::leading(after(item, "_"));
    if (capability.empty()) continue;
    code.all.cubins.insert({capability[0]});
    if (contains(item, "compute_")) code.all.ptx.insert({capability[0]});
  }
  return code;
}

}  // namespace

gpucode::GpuCode gpu_code_of(const Framework& framework) {
  for (const std::string& name : framework.gpu_code) {
    try {
      const auto code = gpucode::gpu_code_of(framework.folder / name);
      if (code && !code->empty()) return *code;
    } catch (const Error&) {
      continue;  // The rules on loading report a missing or damaged file.
    }
  }
  gpucode::GpuCode listed = listed_in(framework.gpu_list);
  listed.cuda = framework.cuda;
  return listed;
}

}  // namespace cudaenv::doctor
