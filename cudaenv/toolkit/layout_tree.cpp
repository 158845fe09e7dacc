// NVIDIA's own tree, from the runfile or the debs. Arch, Jetson and the HPC SDK use it too.

#include "base/error.hpp"
#include "base/json.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::toolkit {
namespace {

void add_headers_and_libraries(Contents& contents, const fs::path& root,
                               const Contents::Filter& wanted = {}) {
  const fs::path target = target_folder(root);
  for (const fs::path& folder : {root, target}) {
    if (folder.empty()) continue;
    contents.add_folder("include", folder / "include", wanted);
    contents.add_folder("lib", first_existing(folder, {"lib64", "lib"}), wanted);
  }
}

Versions declared_in(const fs::path& root) {
  Versions declared = wheel_versions(root / "dist-info");
  const Version label = Version::leading(after(read_or_empty(root / "version.txt", 4096), "CUDA Version "));
  if (!label.empty()) declared["cuda"] = label;
  try {
    const ParsedJson listed = parse_json(read_file(root / "version.json").value_or("{}"));
    for (const auto& [package, details] : listed.items()) {
      const std::string component(package == "cuda" ? "cuda" : component_of_package(package));
      const Version version = Version::leading(text_in(details, "version"));
      if (!component.empty() && !version.empty()) declared[component] = version;
    }
  } catch (const Error&) {
    return declared;  // The binaries and headers still tell the version.
  }
  return declared;
}

/// 10.1 and 10.2 keep cuBLAS under /usr, or 10.1 keeps it in a `cuda-10.2` that is no toolkit.
void add_outside_cublas(Found& found, const fs::path& root) {
  const bool is_10_1 = !found.contents.find("lib/libcudart.so.10.1").empty();
  if (!is_10_1 && found.contents.find("lib/libcudart.so.10.2").empty()) return;
  const fs::path parent = root.parent_path();
  Paths prefixes{parent.string().ends_with("/usr/local") ? parent.parent_path() : "/usr"};
  if (is_10_1) prefixes.push_back(parent / "cuda-10.2");
  for (const fs::path& prefix : prefixes) {
    if (!found.contents.soname("libcublas").empty()) return;
    Contents outside;
    const auto is_cublas = [](std::string_view name) {
      return starts_with_any(name, {"cublas", "nvblas"}) ||
             (starts_with_any(name, {"libcublas", "libnvblas"}) && suffix_of(name)[0] == 10);
    };
    for (const fs::path& folder : library_folders(prefix)) outside.add_folder("lib", folder, is_cublas);
    add_headers_and_libraries(outside, prefix, is_cublas);
    append(found.watched, outside.folders());
    if (!outside.soname("libcublas").empty()) found.contents.take(outside);
  }
}

/// The SDK keeps `math_libs/X.Y` and `comm_libs` beside `cuda/X.Y`.
bool add_sdk_libraries(Found& found, const fs::path& root) {
  const fs::path sdk = root.parent_path().parent_path();
  if (name_of(root.parent_path()) != "cuda" ||
      first_existing(sdk, {"math_libs", "comm_libs", "compilers"}).empty())
    return false;
  const std::string version = name_of(root);
  for (const fs::path& extra : {first_existing(sdk / "math_libs", {version}),
                                first_existing(sdk / "comm_libs", {version + "/nccl", "nccl"})}) {
    if (!extra.empty()) add_headers_and_libraries(found.contents, extra);
  }
  return true;
}

}  // namespace

std::vector<Found> find_tree(const fs::path& root) {
  const fs::path target = target_folder(root);
  const bool has_runtime =
      !expand(root, "lib*/libcudart.so*").empty() || !expand(target, "lib*/libcudart.so*").empty();
  if (is_shared_prefix(root) || (!has_runtime && !is_file(root / "bin/nvcc"))) return {};

  Found found{.declared = declared_in(root), .watched = {root}};
  Contents& contents = found.contents;
  contents.add_folder("bin", root / "bin");
  add_headers_and_libraries(contents, root);
  contents.add_folder("", root, [](std::string_view name) {
    return !is_one_of(name, {"bin", "include", "lib", "lib64", "targets", "nccl"});
  });

  const std::size_t in_tree = contents.members().size();
  if (is_folder(root / "nccl")) add_headers_and_libraries(contents, root / "nccl");
  if (add_sdk_libraries(found, root)) {
    found.kind = Kind::hpc_sdk;
  } else {
    add_outside_cublas(found, root);
  }
  if (root.string().ends_with("/opt/cuda")) found.kind = Kind::distro;
  if (is_file(root / managed_mark)) found.kind = Kind::managed;

  const auto has_bare_name = [&](const LibraryInfo& library) {
    return contents.soname(library.stem).empty() ||
           is_file(root / "lib64" / fmt::format("{}.so", library.stem));
  };
  found.standard = contents.members().size() == in_tree && is_program(root / "bin/nvcc") &&
                   is_folder(root / "lib64") && std::ranges::all_of(known_libraries(), has_bare_name);
  return {std::move(found)};
}

}  // namespace cudaenv::toolkit
