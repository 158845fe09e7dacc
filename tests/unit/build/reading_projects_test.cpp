#include "build/build_files.hpp"
#include "build/cures.hpp"
#include "build/log.hpp"
#include "build/packages.hpp"
#include "build/work.hpp"
#include "testing.hpp"

namespace cudaenv::build {
namespace {

std::string flags_for(std::string_view output) {
  Strings flags;
  for (const Cure* cure : cures_for(output)) append(flags, cure->flags);
  return join(flags, " ");
}

TEST_CASE("an undeclared name is read in each compiler's words") {
  for (const char* line : {R"(a.cu(4): error: identifier "uint32_t" is undefined)",
                           R"(a.h(24): error: namespace "std" has no member "uintptr_t")",
                           "a.cpp:3:1: error: ‘uint64_t’ does not name a type",
                           "a.cpp:3:1: error: 'uint8_t' was not declared in this scope",
                           "a.cpp:3:6: error: ‘uint32_t’ in namespace ‘std’ does not name a type",
                           "a.cpp:1:1: error: ‘std::uint32_t’ has not been declared",
                           "a.cpp:3:1: error: unknown type name 'uint32_t'",
                           "a.cpp:3:1: error: no type named 'uint32_t' in namespace 'std'"}) {
    CAPTURE(line);
    CHECK(flags_for(line) == "-include cstdint");
  }
  for (const char* line : {R"(a.cu(4): error: identifier "my_uint32_t" is undefined)",
                           R"(a.cu(4): error: class "Mine" has no member "size_t")",
                           R"(a.cu(4): warning: identifier "uint32_t" is undefined)"})
    CHECK(flags_for(line).empty());
}

TEST_CASE("only an older C++ standard is raised") {
  Strings arguments =
      words("-std=c++11 --std c++14 -Xcompiler=-std=gnu++0x -std=c++20 -std=c++1z -std=c99 -lstdc++ a.c++");
  CHECK(raise_standard(arguments, 17));
  CHECK(join(arguments, " ") ==
        "-std=c++17 --std c++17 -Xcompiler=-std=gnu++17 -std=c++20 -std=c++1z -std=c99 -lstdc++ a.c++");
  CHECK_FALSE(raise_standard(arguments, 17));
}

TEST_CASE("a distribution's name is read from any operand") {
  for (const char* text :
       {"flash-attn", "Flash_Attn>=2.5", "flash.attn[x]==2", "./dist/flash_attn-2.5.0.tar.gz",
        "flash_attn-2.5.dist-info", "flash-attn @ https://host/x.zip", "git+https://host/flash-attn.git@v2",
        "git+ssh://git@host/a/flash-attn.git"}) {
    CAPTURE(text);
    CHECK(distribution_named(text) == "flash-attn");
  }
  for (const char* url :
       {"git+ssh://git@host/lab/flash_attn.git@feature/x",
        "git+https://host/lab/other#egg=flash_attn&subdirectory=x", "git+https://host/lab/flash-attn/"})
    CHECK(distribution_named(url) == "flash-attn");
}

TEST_CASE("what a command will build is read from its words") {
  const auto work = [](const char* command) { return Work::of(words(command), "/nonexistent"); };
  CHECK(work("python -m pip install -i url --no-deps mamba_ssm==2").distributions == Strings{"mamba-ssm"});
  CHECK(work("uv pip install mamba-ssm other").torch == Use::yes);
  CHECK(work("pip install llama-cpp-python").torch == Use::no);
  CHECK(work("pip install llama-cpp-python -r more.txt").torch == Use::perhaps);
  CHECK(work("make install").is_native);
  CHECK_FALSE(work("sh build.sh").is_native);
  CHECK(contains(error_of([&] { work(""); }), "no setup.py"));
}

TEST_CASE("options that turn CUDA on are found, and no others") {
  CHECK(cmake_definitions(R"cmake(
option(USE_CUDA "Use (NVIDIA's) CUDA" OFF)
OPTION (X_WITH_GPU "" )
option(WITH_CUDA "on already" ON)
# option(ENABLE_CUDA "a comment" OFF)
option(DISABLE_CUDA "" OFF)
option(X_TEST_GPU "" OFF)
)cmake") == Strings{"-DUSE_CUDA=ON", "-DX_WITH_GPU=ON"});
  CHECK(make_overrides("GPU=0\r\nCUDNN = 0\nNO_CUDA=0\nNVCC := /usr/local/cuda-9.0/bin/nvcc # old\n"
                       "LIBS = -L/usr/local/cuda/lib64\nLIBS += -lm\nall:\n\tX=/usr/local/cuda run\n",
                       "/t", {}) == Strings{"GPU=1", "NVCC=/t/bin/nvcc"});
  CHECK(make_overrides("ifdef A\nROOT\t?= /usr\nelse\nROOT ?= /usr/local/cuda/\nendif\n", "/t", {}) ==
        Strings{"ROOT=/t/"});
  CHECK(make_overrides("ifeq ($(BUILD_CUDA),1)\nendif\nifeq ($(DEBUG), 1)\nendif\nifeq ($(GPU),0)\nendif\n"
                       "USE_GPU = 1\nifeq ($(USE_GPU), 1)\nendif\n",
                       "/t", {}) == Strings{"BUILD_CUDA=1"});
  CHECK(make_overrides(
            "CUDA=/sw/9.0\nN = /opt/x/nvcc\nPREFIX=/usr\nCUDA_SDK=/sw/sdk\nCXX=/no/g++-7\nCC=$(X)/gcc-7\n"
            "a:\n\t${CUDA}/bin/nvcc\n\t$(PREFIX)/bin/nvcc\n",
            "/t", {}) == Strings{"CUDA=/t", "CXX=g++", "N=/t/bin/nvcc"});
}

TEST_CASE("the first error is the cause, not a report of it") {
  const auto first = [](std::string_view log) {
    FirstError error;
    for (const char byte : log) error.read({&byte, 1});
    return error.finish();
  };
  CHECK(first("  error: subprocess-exited-with-error\n  g++ -Werror=x a.cpp\n  \x1b[1ma.cu(3): error: "
              "first\n  a.cu(9): error: second\n"
              "RuntimeError: Error compiling objects\n") == "a.cu(3): error: first");
  CHECK(
      first(
          "error: subprocess-exited-with-error\n  ModuleNotFoundError: No module named 'x'\nERROR: Failed") ==
      "ModuleNotFoundError: No module named 'x'");
  CHECK(first("CMake Error at CMakeLists.txt:3 (message):\n  no OpenCV\n\n") ==
        "CMake Error at CMakeLists.txt:3 (message): no OpenCV");
  CHECK(
      first("CMake Error: These are set to NOTFOUND.\nPlease set them or not:\nCUDA_x_LIBRARY\n  linked by\n")
          .ends_with("NOTFOUND. CUDA_x_LIBRARY"));
  CHECK(first("all is well\n").empty());
}

}  // namespace
}  // namespace cudaenv::build
