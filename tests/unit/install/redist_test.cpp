#include "install/redist.hpp"

#include "install/downloads.hpp"
#include "test_data.hpp"
#include "testing.hpp"

using namespace cudaenv;
using namespace cudaenv::install;

namespace {

ParsedJson manifest(const Version& label) {
  return parse_json(read_or_empty(test_data(fmt::format("redist/redistrib_{}.json", label))));
}

Recipe toolkit_recipe(const Version& label, Profile profile, const std::string& platform = "linux-x86_64") {
  return recipe_in(manifest(label), label, {.component = "cuda", .profile = profile}, platform);
}

std::string names_in(const Recipe& recipe) {
  Strings names;
  std::ranges::transform(recipe.packages, std::back_inserter(names), &Package::name);
  return join(names, " ");
}

}  // namespace

TEST_CASE("the minimal profile follows the split of the compiler in CUDA 13") {
  CHECK(names_in(toolkit_recipe({11, 8, 0}, Profile::minimal)) == "cuda_nvcc cuda_cudart cuda_cccl");
  CHECK(names_in(toolkit_recipe({12, 8, 1}, Profile::minimal)) == "cuda_nvcc cuda_cudart cuda_cccl");
  CHECK(names_in(toolkit_recipe({13, 0, 2}, Profile::minimal)) ==
        "cuda_nvcc cuda_cudart cuda_cccl cuda_crt libnvvm cuda_culibos");
}

TEST_CASE("the default profile has what a torch extension includes") {
  CHECK(names_in(toolkit_recipe({12, 8, 1}, Profile::usual, "linux-sbsa")) ==
        "cuda_nvcc cuda_cudart cuda_cccl libcublas libcufft libcurand libcusolver libcusparse libnvjitlink "
        "cuda_nvrtc cuda_nvtx cuda_profiler_api cuda_nvml_dev");
}

TEST_CASE("each real manifest gives its platform's archives, and nothing of the driver") {
  for (const Version& label : {Version{11, 8, 0}, Version{12, 8, 1}, Version{13, 0, 2}}) {
    for (const std::string platform : {"linux-x86_64", "linux-sbsa", "linux-aarch64"}) {
      const bool jetson_is_merged = label[0] == 13 && platform == "linux-aarch64";
      const std::string folder = jetson_is_merged ? "linux-sbsa" : platform;
      const Recipe recipe = toolkit_recipe(label, Profile::full, platform);
      CHECK(recipe.packages.size() > 20);
      for (const Package& package : recipe.packages) {
        CHECK(package.location == fmt::format("{}/{}/{}-{}-{}-archive.tar.xz", package.name, folder,
                                              package.name, folder, package.version));
        CHECK(package.licence == "CUDA Toolkit");
        CHECK(
            !is_one_of(package.name, {"cuda_compat", "nvidia_fs", "nvidia_driver", "fabricmanager", "imex"}));
      }
    }
  }
}

TEST_CASE("cuDNN comes in the build for the toolkit's major") {
  const auto cudnn = [](const Version& cuda, const std::string& platform) {
    return recipe_in(manifest({9, 14, 0}), {9, 14, 0}, {.component = "cudnn", .cuda = cuda}, platform)
        .packages;
  };
  const Package for_12 = cudnn({12, 4}, "linux-x86_64").at(0);
  CHECK(for_12.location == "cudnn/linux-x86_64/cudnn-linux-x86_64-9.14.0.64_cuda12-archive.tar.xz");
  CHECK(for_12.sha256 == "fcaf904938b5bab4e782f4d064dd5b5fca7d9872a7f21a9491cf145634be4473");
  CHECK(for_12.size == 877735896);
  CHECK(cudnn({13, 0}, "linux-sbsa").at(0).location ==
        "cudnn/linux-sbsa/cudnn-linux-sbsa-9.14.0.64_cuda13-archive.tar.xz");
  CHECK(cudnn({11, 8}, "linux-x86_64").empty());
}

TEST_CASE("Jetson takes the Arm servers' cuDNN from CUDA 13 on, and never before") {
  const ParsedJson listed = ParsedJson(
      {{"cudnn",
        ParsedJson({{"version", "9.28.1.4"}, {"linux-sbsa", manifest({9, 14, 0})["cudnn"]["linux-sbsa"]}})}});
  CHECK(contains(archive_in(listed, "cudnn", "linux-aarch64", {13, 0}).value().location, "linux-sbsa"));
  CHECK_FALSE(archive_in(listed, "cudnn", "linux-aarch64", {12, 6}));
}

TEST_CASE("a dotted variant is taken from its own release on") {
  const auto entry = [](const char* path) {
    return ParsedJson({{"relative_path", path}, {"sha256", std::string(64, 'a')}, {"size", 1}});
  };
  const ParsedJson variants = ParsedJson({{"cuda13.5", entry("new")}, {"cuda13", entry("old")}});
  const ParsedJson listed = ParsedJson({{"cudnn", ParsedJson({{"version", "9"}, {"linux-sbsa", variants}})}});
  CHECK(archive_in(listed, "cudnn", "linux-sbsa", {13, 4})->location == "old");
  CHECK(archive_in(listed, "cudnn", "linux-sbsa", {13, 6})->location == "new");
}

TEST_CASE("labels are read from any listing, and matched field by field") {
  const std::vector<Version> labels = manifest_labels(
      "<a href='redistrib_12.1.0.json'>redistrib_12.1.0.json</a> redistrib_12.10.0.json "
      "redistrib_12.1.1.json "
      "redistrib_13.0.2.json redistrib_v2.schema.json");
  const auto best = [&](const Version& wanted, const std::string& driver = {}) {
    return labels_for({.component = "cuda", .version = wanted}, labels,
                      {.driver = {.kernel_version = driver}})
        .front();
  };
  CHECK(labels.size() == 4);
  CHECK(best({12, 1}) == Version{12, 1, 1});
  CHECK(best({12, 1, 0}) == Version{12, 1, 0});
  CHECK(best({}) == Version{13, 0, 2});
  CHECK(best({}, "550.54")[0] == 12);
  CHECK(error_of([&] { best({12, 7}); }) == "it has no CUDA 12.7, only 12.1, 12.10, 13.0");
}

TEST_CASE("a password is taken out of a URL, and nothing else") {
  CHECK(without_password("https://me:p@ss@host/a@b") == "https://host/a@b");
  CHECK(without_password("/mirror/a@b") == "/mirror/a@b");
}
