#include "python/frameworks.hpp"
#include "base/writing.hpp"
#include "testing.hpp"

namespace cudaenv::python {
namespace {

/// The one framework that these files make, as `NAME VERSION CUDA CUDNN`.
std::string read_files(const std::map<std::string, std::string>& files) {
  const TemporaryFolder prefix("/tmp");
  const fs::path site = prefix.path() / "lib/python3.9/site-packages";
  make_folders(site);
  for (const auto& [name, text] : files) {
    make_folders((site / name).parent_path());
    write_new_file(site / name, text);
  }
  const std::vector<Framework> found = frameworks_of({.site_folders = {site}});
  REQUIRE(found.size() == 1);
  return fmt::format("{} {} {} {}", found[0].name, found[0].version, found[0].cuda, found[0].cudnn);
}

TEST_CASE("every row says how its framework is read, loaded and installed") {
  for (const Framework& row : known_frameworks()) {
    INFO(row.name);
    CHECK((row.read != nullptr && row.open != nullptr));
    CHECK_FALSE(row.builds.empty());
  }
}

TEST_CASE("torch: old, from conda, and without CUDA") {
  CHECK(read_files({{"torch/__init__.py", ""},
                    {"torch/version.py", "__version__ = '1.13.1'\r\ncuda = '11.7'\r\n"},
                    {"torch-1.13.1.dist-info/METADATA",
                     "Requires-Dist: nvidia-cudnn-cu11 (==8.5.0.96) ; platform_system\n"}}) ==
        "torch 1.13.1 11.7 8.5.0");
  CHECK(read_files({{"torch/__init__.py", ""},
                    {"torch/version.py", "__version__ = '2.10.0'\ncuda: Optional[str] = '12.9'\n"},
                    {"../../../conda-meta/pytorch-2.10.0-cuda129_0.json",
                     R"({"depends": ["libcudnn >=9.10.2.21,<10.0a0"]})"}}) == "torch 2.10.0 12.9 9.10.2");
  CHECK(read_files({{"torch/__init__.py", ""},
                    {"torch/version.py", "__version__ = '2.8.0+cpu'\ncuda: Optional[str] = None\n"}}) ==
        "torch 2.8.0+cpu  ");
}

TEST_CASE("the other builds without CUDA") {
  CHECK(read_files({{"paddle/__init__.py", ""},
                    {"paddle/version/__init__.py",
                     "full_version     = '3.0.0'\ncuda_version     = 'False'\n"}}) == "paddle 3.0.0  ");
  CHECK(read_files({{"tensorflow/__init__.py", ""},
                    {"tensorflow_cpu-2.20.0.dist-info/METADATA", ""},
                    {"tensorflow/python/platform/build_info.py",
                     "[('is_cuda_build', False), ('is_rocm_build', True)]"}}) == "tensorflow 2.20.0  ");
  CHECK(read_files({{"jax/__init__.py", ""},
                    {"jax-0.4.30.dist-info/METADATA", ""},
                    {"jaxlib-0.4.30.dist-info/METADATA", ""}}) == "jax 0.4.30  ");
  CHECK(read_files({{"onnxruntime/__init__.py", ""},
                    {"onnxruntime/capi/build_and_package_info.py",
                     "package_name = 'onnxruntime'\n__version__ = '1.2.3'\n"}}) == "onnxruntime 1.2.3  ");
}

TEST_CASE("old releases that carry the version in a name, or nowhere") {
  CHECK(read_files({{"jax/__init__.py", ""},
                    {"jax-0.3.25.dist-info/METADATA", ""},
                    {"jaxlib-0.3.25+cuda11.cudnn82.dist-info/METADATA", ""}}) == "jax 0.3.25 11 8.2");
  CHECK(read_files({{"cupy/__init__.py", ""}, {"cupy_cuda102-9.6.0.dist-info/METADATA", ""}}) ==
        "cupy 9.6.0 10.2 ");
  CHECK(read_files({{"cupy/__init__.py", ""},
                    {"cupy_cuda12x-13.0.0.dist-info/METADATA", ""},
                    {"cupy/.data/_wheel.json", R"({"cudnn": {"version": "8.8.1"}})"}}) ==
        "cupy 13.0.0 12 8.8.1");
  CHECK(read_files({{"cupy/__init__.py", ""},
                    {"cupy_cuda12x-13.0.0.dist-info/METADATA", ""},
                    {"cupy/.data/_wheel.json", "{"}}) == "cupy 13.0.0 12 ");
  CHECK(read_files({{"tensorflow/__init__.py", ""}, {"tensorflow_gpu-1.15.0.dist-info/METADATA", ""}}) ==
        "tensorflow 1.15.0 10.0 7.4");
}

}  // namespace
}  // namespace cudaenv::python
