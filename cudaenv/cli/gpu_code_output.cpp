#include "cli/gpu_code_output.hpp"

namespace cudaenv::cli {

Json json_of(const std::string& path, const gpucode::GpuCode& code, std::optional<bool> runs) {
  return {{"path", path},
          {"cuda", text_or_null(code.cuda.string())},
          {"cubins", words(gpucode::Container{.cubins = code.all.cubins}.string())},
          {"ptx", words(gpucode::Container{.ptx = code.all.ptx}.string())},
          {"runs", runs ? Json(*runs) : Json()}};
}

}  // namespace cudaenv::cli
