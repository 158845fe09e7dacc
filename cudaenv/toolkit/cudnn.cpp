#include "toolkit/cudnn.hpp"

#include "loader/elf.hpp"
#include "loader/mapped_file.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::toolkit {

Strings required_cudnn_parts(int major_version) {
  Strings parts;
  if (major_version == 8) parts = words("ops_infer ops_train cnn_infer cnn_train adv_infer adv_train");
  if (major_version == 9)
    parts = words("graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled");
  for (std::string& part : parts) part = fmt::format("libcudnn_{}.so.{}", part, major_version);
  return parts;
}

std::string exact_cudnn_part_name(const fs::path& front, const std::string& soname) {
  if (!soname.starts_with("libcudnn_") || suffix_of(soname) != Version{9}) return {};
  const Version version = cudnn_part_version(real_path(front).parent_path() / "libcudnn_graph.so.9");
  return version[0] == 9 ? fmt::format("{}.so.{}", stem_of(soname), version) : "";
}

Version cudnn_part_version(const fs::path& part) {
  const loader::MappedFile file(part);
  const loader::Elf elf(file.bytes());
  const std::string name(after(stem_of(name_of(part)), "lib"));
  for (const std::string& symbol : {name + "_version", name + "_infer_version"}) {
    const std::string_view bytes = elf.exported(symbol);  // Patch, minor, major.
    if (bytes.size() >= 3 && bytes[2] >= 8) return {bytes[2], bytes[1], bytes[0]};
  }
  return file_name_version(part).head(3);
}

}  // namespace cudaenv::toolkit
