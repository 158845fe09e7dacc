#include "doctor/architectures.hpp"

#include "compat/gpus.hpp"
#include "loader/elf.hpp"
#include "loader/mapped_file.hpp"

namespace cudaenv::doctor {
namespace {

// One container per source file, and a build gives nearly all of them the same list.
constexpr int containers_read = 32;
constexpr std::uint32_t container_magic = 0xba55ed50;

struct Container {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct Image {
  std::uint16_t kind;  ///< 1 for PTX.
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint64_t compression;
  std::uint32_t format;
  std::uint32_t capability;
};

Architectures listed_in(std::string_view text) {
  Architectures found;
  for (const std::string& item : split(text, ',')) {
    const Version capability = Version::leading(after(item, "_"));
    if (capability.empty()) continue;
    found.machine_code.insert(capability[0]);
    if (contains(item, "compute_")) found.ptx.insert(capability[0]);
  }
  return found;
}

}  // namespace

bool Architectures::run_on(int capability, const Version& release) const {
  const auto fits = [&](int built) { return compat::machine_code_runs(built, capability, release); };
  return std::ranges::any_of(machine_code, fits) || (!ptx.empty() && *ptx.begin() <= capability);
}

std::string Architectures::describe() const {
  Strings names;
  for (const int capability : machine_code) names.push_back(fmt::format("sm_{}", capability));
  for (const int capability : ptx) names.push_back(fmt::format("compute_{}", capability));
  return join(names, " ");
}

Architectures architectures_in(std::string_view fatbin) {
  Architectures found;
  for (int count = 0; count < containers_read; ++count) {
    const auto container = loader::record_at<Container>(fatbin, 0);
    if (!container || container->magic != container_magic) break;
    fatbin = loader::slice(fatbin, container->header_size);
    std::string_view images = loader::slice(fatbin, 0, container->size);
    while (const auto image = loader::record_at<Image>(images, 0)) {
      if (image->header_size < sizeof(Image) || image->capability > 999) break;
      (image->kind == 1 ? found.ptx : found.machine_code).insert(static_cast<int>(image->capability));
      images = loader::slice(loader::slice(images, image->header_size), image->size);
    }
    fatbin = loader::slice(fatbin, container->size);
    fatbin = loader::slice(fatbin, fatbin.substr(0, 4096).find_first_not_of('\0'));
  }
  return found;
}

Architectures architectures_of(const python::Framework& framework) {
  if (framework.name == "tensorflow") {
    const std::string source = read_or_empty(framework.folder / "python/platform/build_info.py");
    return listed_in(before(after(source, "cuda_compute_capabilities"), "]"));
  }
  for (const char* name :
       {"lib/libtorch_cuda_cu.so", "lib/libtorch_cuda.so", "libs/libphi_gpu.so", "libs/libphi.so",
        "base/libpaddle.so", "fluid/libpaddle.so", "capi/libonnxruntime_providers_cuda.so"}) {
    const loader::MappedFile file(framework.folder / name);
    Architectures found = architectures_in(loader::Elf(file.bytes()).section(".nv_fatbin"));
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace cudaenv::doctor
