#include "doctor/log_reader.hpp"

#include "doctor/finding.hpp"
#include "doctor/remedies/for_logs.hpp"
#include "testing.hpp"

namespace cudaenv::doctor {
namespace {

std::vector<LogMatch> matches_in(std::string_view log, std::size_t chunk = 4096) {
  LogReader reader;
  for (std::size_t at = 0; at < log.size(); at += chunk) reader.read(log.substr(at, chunk));
  return reader.finish();
}

std::string cause_of(std::string_view log) {
  const std::vector<LogMatch> found = matches_in(log);
  return found.empty() || found[0].family->causes.empty() ? "" : found[0].family->causes[0];
}

TEST_CASE("a message is known by its family, not by its line") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"OSError: /opt/x/libnppig.so.11: cannot open shared object file", "cuda-major-missing"},
      {"Could not load dynamic library 'libcusolver.so.10'; dlerror:", "cuda-major-missing"},
      {"ld: warning: libcublasLt.so.12, needed by libggml.so, not found", "cuda-major-missing"},
      {"libcuda.so.1: cannot open shared object file", "driver-not-usable"},
      {"undefined symbol: cudaGetDriverEntryPointByVersion, version libcudart.so.12",
       "mixed-toolkit-components"},
      {"undefined symbol: cuTensorMapEncodeTiled", "driver-too-old"},
      {"main.o: undefined reference to `cudaGetDeviceProperties_v2'", "mixed-toolkit-components"},
      {"cudaGetDeviceCount returned 804", "wrong-libcuda"},
      {"CUDA_ERROR_STUB_LIBRARY", "wrong-libcuda"},
      {"cudaErrorStubLibrary", "wrong-libcuda"},
      {"cuda runtime error (209) : at THCGeneral.cpp:47", "wheel-missing-sm"},
      {"cudaErrorInvalidDeviceFunction", "wheel-missing-sm"},
      {"cudaErrorInvalidDevice", "program-error"},
      {"CUDA error 350", "program-error"},
      {"torch.OutOfMemoryError: CUDA out of memory.", "gpu-out-of-memory"},
      {"ptxas x.ptx, line 9; fatal : Unsupported .version 8.8; current version is '8.4'",
       "mixed-toolkit-components"},
      {"No CMAKE_CUDA_COMPILER could be found.", "env-not-inherited"},
      {"fatal error: 'nccl.h' file not found", "toolkit-incomplete"},
      {"Installed CUDA version 11.8 does not match the version torch was compiled with 12.1",
       "toolkit-framework-mismatch"},
      {"Cannot dlopen some GPU libraries.\n\n\n\n\nlibdevice not found", "jit-tool-missing-or-old"},
      {"ld: cannot find -lcufft\nld: cannot find -lnppi", "library-not-on-path"},
      {"ld: warning: libnvidia-fatbinaryloader.so.384.111, needed by /usr/lib/libcuda.so, not found",
       "driver-not-usable"},
      {"ld: warning: libgomp.so.1, needed by /opt/lib/libcublas.so.12, not found", ""},
      {"nvcc fatal   : Unknown option '--device-stack-protector=true'", "nvcc-shadowed"},
      {"nvcc fatal   : Unknown option '-fstack-protector'", "program-error"},
      {"numba.cuda.cudadrv.driver.LinkerError: [222] Call to cuLinkAddData results in UNKNOWN_CUDA_ERROR",
       "driver-too-old"},
      {"libcurl.so.4: cannot open shared object file", ""}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(cause_of(one.first) == one.second);
  }
}

TEST_CASE("a part and a complaint make a message only where they stand close") {
  CHECK(cause_of("Your NVIDIA driver (470.57.02) is out of date") == "driver-too-old");
  CHECK(cause_of("unable to find a working GPU driver") == "driver-not-usable");
  CHECK(cause_of("compute capability 5.2 is not supported") == "wheel-missing-sm");
  CHECK(cause_of("NVIDIA driver 570.86, 8 GPUs, 640 GB, all of them idle. The index is out of date").empty());
  CHECK(cause_of("/usr/include/c++/13/tuple(570): error: pack does not match") == "host-compiler-or-glibc");
  CHECK(cause_of("/project/include/cell.h(570): error: pack does not match").empty());
}

TEST_CASE("a complaint is understood in any order, and is about the nearest part") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"You are running a too old version of GCC", "host-compiler-or-glibc"},
      {"GCC 7.5.0 is too old", "host-compiler-or-glibc"},
      {"NVCC version should be >= 12.3", "nvcc-shadowed"},
      {"This kernel is only supported on CUDA 13+", "nvcc-shadowed"},
      {"You requested gpu: [0]. But your machine only has: []", "driver-not-usable"},
      {"You requested gpu: [0, 1]. But this machine only has: [0]", ""},
      {"Your driver is too old for CUDA 12.4", "driver-too-old"},
      {"No CUDA compiler was found", "env-not-inherited"},
      {"Can't locate CUDA", "cuda-home-wrong"},
      {"KeyError: 'CUDA_HOME'", "cuda-home-wrong"},
      {"cannot stat '/dev/nvidia0'", "driver-not-usable"},
      {"Mixed dnn version", "cudnn-wrong-or-split"},
      {"OSError: /x/libcublas.so.11: 无法打开共享对象文件", "cuda-major-missing"},
      {"Could not find the GPU profile", ""},
      {"/home/cuda/data.txt: No such file or directory", ""},
      {"nvcc -ccbin gcc --allow-unsupported-compiler a.cu", ""},
      {"unsupported dtype for the CUDA kernel", ""}};
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(cause_of(one.first) == one.second);
  }
  CHECK(matches_in("Cannot find cuda library libcublas.so.10.1").at(0).subject == "libcublas.so.10.1");
}

TEST_CASE("a complaint that the program went on from is not the cause of a later error") {
  const std::string complaint = "GCC 7.5.0 is too old\n";
  const std::string work = "one\ntwo\nthree\n";
  const std::string failure = "ValueError: bad shape\n";
  CHECK(cause_of(complaint + work + failure).empty());
  CHECK(cause_of("Warning: " + complaint + failure).empty());
  CHECK(cause_of("-- " + complaint + failure).empty());
  for (const std::string& log :
       {complaint + work, complaint + failure, fmt::format("CMake Error:\n{}{}{}", complaint, work, failure)})
    CHECK(cause_of(log) == "host-compiler-or-glibc");
}

TEST_CASE("a complaint near the end is found, with its line, wherever the window stands") {
  for (std::size_t lines = 1100; lines < 1330; lines += 23) {
    std::string log;
    for (std::size_t line = 0; line < lines + 200; ++line)
      log += line == lines ? "GCC 7.5.0 is too old\n" : std::string(49, 'x') + '\n';
    CHECK(matches_in(log).at(0).line == lines + 1);
  }
}

TEST_CASE("the linker and the compiler are understood in any language") {
  CHECK(cause_of("/usr/bin/ld : ne peut pas trouver -lcuda\ncollect2: erreur") == "unversioned-so-missing");
  CHECK(cause_of("/usr/bin/ld -o app main.o -lcuda").empty());
  CHECK(cause_of("fatal error: cudnn.h: Datei nicht gefunden\n #include <cudnn.h>") == "toolkit-incomplete");
}

TEST_CASE("the system's complaints are understood in other languages") {
  CHECK(cause_of("make: execvp: nvcc: 权限不够") == "env-not-inherited");
  CHECK(cause_of("bash: строка 1: /opt/x/bin/nvcc: Нет такого файла или каталога") == "cuda-home-wrong");
  CHECK(cause_of("bash: ninja: 未找到命令") == "build-prerequisite-missing");
  CHECK(cause_of("cat: notes.txt: 没有那个文件或目录").empty());
}

TEST_CASE("output that a program has quoted reads like the output itself") {
  for (
      const char* log :
      {R"({"log":"Error:\nlibcudart.so.12: cannot open shared object file\n"})",
       R"(caused \"stderr:\\\\nlibcudart.so.12: cannot open shared object file\\\\n\")",
       R"("\u001b[0;31mOSError\u001b[0m: \u001b[1mlibcudart.so.12\u001b[0m: cannot open shared object file")",
       R"(b'could not load \xe2\x80\x98libcudart.so.12\xe2\x80\x99\tno such file \x')"}) {
    CAPTURE(log);
    const std::vector<LogMatch> found = matches_in(fmt::format("first\n{}\n", log));
    REQUIRE(!found.empty());
    CHECK(found[0].subject == "libcudart.so.12");
    CHECK(found[0].line == 2);
  }
}

TEST_CASE("a message survives a line break anywhere") {
  const std::string message = "ImportError: libcudart.so.12: cannot open shared object file";
  for (std::size_t at = 1; at < message.size(); ++at) {
    CAPTURE(at);
    const std::vector<LogMatch> found =
        matches_in(fmt::format("[rank0]: {}\r\n[rank0]: {}", message.substr(0, at), message.substr(at)), 1);
    REQUIRE(!found.empty());
    CHECK(found[0].subject == "libcudart.so.12");
  }
}

TEST_CASE("a message is found, with its line, wherever the window slides") {
  for (std::size_t lines = 1180; lines < 1330; lines += 3) {
    std::string log;
    for (std::size_t line = 0; line < lines; ++line) log += std::string(49, 'x') + '\n';
    const std::vector<LogMatch> found =
        matches_in(fmt::format("{}nvcc fatal : Unsupported gpu architecture\n{}", log, log));
    REQUIRE(!found.empty());
    CHECK(std::ranges::count(found, lines + 1, &LogMatch::line) == std::ssize(found));
    CHECK(found[0].text == "nvcc fatal : Unsupported gpu architecture");
  }
}

TEST_CASE("a log in UTF-16 reads, in either byte order, and with 8-bit text after it") {
  const std::u16string wide = u"\ufeff" + std::u16string(5000, u'x') +
                              u"\r\nnvcc fatal : Unsupported gpu architecture \u2018a\u2019\r\n";
  for (const unsigned first_shift : {0U, 8U}) {
    std::string log;
    for (const char16_t unit : wide)
      log += {static_cast<char>(unit >> first_shift), static_cast<char>(unit >> (8 - first_shift))};
    const std::vector<LogMatch> found = matches_in(log + "CUDA out of memory\n", 7);
    REQUIRE(std::ranges::count(found, 3, &LogMatch::line) == 1);
    CHECK(found[0].line == 2);
    CHECK(found[0].text == "nvcc fatal : Unsupported gpu architecture \u2018a\u2019");
    CHECK(cause_of(log.substr(2)) == "build-arch-unsupported");  // Without its byte order mark.
  }
}

TEST_CASE("every cause of a message is a known code") {
  for (const MessageFamily& family : message_families()) {
    REQUIRE(family.patterns.empty() != family.parts.empty());
    REQUIRE(family.parts.empty() == family.complaints.empty());
    REQUIRE_FALSE((family.causes.empty() && family.also.empty()));
    for (const std::string& code : family.causes) CHECK_NOTHROW(kind_of(code));
    for (const std::string& code : family.also) CHECK_NOTHROW(kind_of(code));
    for (const std::string& code : family.notes)
      CHECK((includes(family.causes, code) || includes(family.also, code) || !family.variables.empty()));
    CHECK((family.fix.empty() || is_remedy_verb(family.fix[0])));
  }
}

}  // namespace
}  // namespace cudaenv::doctor
