#include "compat/gpus.hpp"
#include "compat/limits.hpp"
#include "testing.hpp"

namespace cudaenv::compat {
namespace {

std::string read(const std::string& list) {
  Strings numbers;
  for (const Gpu& gpu : parse_gpus(list, "--gpu")) numbers.push_back(fmt::format("{}", gpu.capability));
  return join(numbers, " ");
}

TEST_CASE("a list of GPUs takes numbers in every spelling") {
  CHECK(read("8.6,86, sm_86 ,SM86,compute_86") == "86 86 86 86 86");
  CHECK(read("9.0a,sm_100f,12.0,121,8.0+PTX;7.5 6.1,") == "90 100 120 121 80 75 61");
  CHECK(read("14.0") == "140");
  for (const char* bad : {"", "8", "8.5", "8.6.1", "8.60", "sm_", "-86", "99999999999", "a101", "8.6 a101"})
    CHECK_FALSE(error_of([&] { read(bad); }).empty());
}

TEST_CASE("a GPU is known by the name that people or nvidia-smi give it") {
  for (const auto& [name, capability] :
       std::initializer_list<std::pair<const char*, const char*>>{{"a100", "80"},
                                                                  {"NVIDIA A100-SXM4-80GB", "80"},
                                                                  {"A10G", "86"},
                                                                  {"RTX A1000", "86"},
                                                                  {"NVIDIA RTX A6000", "86"},
                                                                  {"RTX 6000 Ada Generation", "89"},
                                                                  {"Quadro RTX 6000", "75"},
                                                                  {"RTX PRO 6000 Blackwell", "120"},
                                                                  {"\"RTX 4090\"", "89"},
                                                                  {"rtx4090d", "89"},
                                                                  {"3080Ti", "86"},
                                                                  {"GeForce GTX 1080 Ti", "61"},
                                                                  {"GTX 1660 SUPER", "75"},
                                                                  {"Tesla V100-PCIE-32GB", "70"},
                                                                  {"TITAN V", "70"},
                                                                  {"TITAN Xp", "61"},
                                                                  {"Tesla T4", "75"},
                                                                  {"L40S", "89"},
                                                                  {"H100 NVL", "90"},
                                                                  {"GH200 480GB", "90"},
                                                                  {"GB300", "103"},
                                                                  {"Orin Nano", "87"},
                                                                  {"Jetson Nano", "53"},
                                                                  {"Tesla K40c", "35"}})
    CHECK(read(name) == capability);
}

TEST_CASE("nvcc's list has gaps, and what it dropped stays dropped") {
  CHECK(cannot_compile_for({12, 8}, 103));
  CHECK(cannot_compile_for({12, 9}, 110));
  CHECK(cannot_compile_for({13, 3}, 107));
  CHECK_FALSE(cannot_compile_for({13, 4}, 107));
  CHECK(cannot_compile_for({27, 0}, 70));
  CHECK_FALSE(cannot_compile_for({27, 0}, 140));
  CHECK(nearest_release_for({12, 6}, {{.capability = 103}}) == Version{12, 9});
  CHECK(nearest_release_for({13, 0}, {{.capability = 70}, {.capability = 120}}) == Version{12, 9});
  CHECK(nearest_release_for({13, 0}, {{.capability = 70}, {.capability = 110}}).empty());
}

TEST_CASE("cuDNN 9.11 dropped what is older than Turing, and cuDNN 9 Kepler") {
  const Gpus volta{{.capability = 70}};
  CHECK(gpu_beyond_cudnn({9, 10, 2}, volta) == nullptr);
  CHECK(gpu_beyond_cudnn({9}, volta) == nullptr);
  CHECK(gpu_beyond_cudnn({9, 11}, volta) != nullptr);
  CHECK(gpu_beyond_cudnn({10}, volta) != nullptr);
  CHECK(gpu_beyond_cudnn({9, 29}, {{.capability = 75}}) == nullptr);
  CHECK(last_cudnn_for(volta[0]) == Version{9, 10});
  CHECK(last_cudnn_for({.capability = 37}) == Version{8});
}

TEST_CASE("machine code runs on later minors, but Jetson's GPUs stand apart") {
  CHECK(machine_code_runs(80, 89, {12, 8}));
  CHECK_FALSE(machine_code_runs(86, 80, {12, 8}));
  CHECK_FALSE(machine_code_runs(86, 87, {13, 0}));
  CHECK(machine_code_runs(86, 87, {13, 2}));
  CHECK_FALSE(machine_code_runs(87, 89, {13, 2}));
  CHECK_FALSE(machine_code_runs(100, 101, {12, 8}));
  CHECK(machine_code_runs(101, 110, {12, 8}));
}

}  // namespace
}  // namespace cudaenv::compat
