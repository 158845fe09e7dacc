#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

TEST_CASE("what a build meets") {
  check_cases({
      {"no gcc", [](Facts& facts) { facts.host_compiler.reset(); },
       "warning host-compiler-or-glibc: cudaenv install system-12.8 gcc && cudaenv use system-12.8"},
      {"a gcc too new, with an older one at hand",
       [](Facts& facts) {
         facts.all_compilers = {*facts.host_compiler};
         facts.host_compiler->version = 14;
         facts.sign_of_compiling = "/no/setup.py";
       },
       "error host-compiler-or-glibc: cudaenv use system-12.8"},
      {"CC names a gcc too new",
       [](Facts& facts) {
         facts.named_compilers = {{"CC", {.path = "/no/gcc-14", .version = 14}}};
       },
       "warning host-compiler-or-glibc: unset CC"},
      {"a gcc too new for torch",
       [](Facts& facts) {
         facts.torch_limits.max_gcc = 11;
         facts.torch_compiler = facts.host_compiler;
       },
       "warning host-compiler-or-glibc: cudaenv install system-12.8 gcc && cudaenv use system-12.8"},
      {"a glibc too new", [](Facts& facts) { facts.build_files.glibc_break = {.function = "cospi"}; },
       "error host-compiler-or-glibc: cudaenv install system-12.8 gcc && cudaenv use system-12.8"},
      {"torch of another major",
       [](Facts& facts) {
         facts.imports[0].framework.cuda = {11, 8};
         facts.sign_of_compiling = "/no/setup.py";
       },
       "error toolkit-framework-mismatch: cudaenv use system-11.8"},
      {"Paddle of another minor",
       [](Facts& facts) {
         facts.imports = {import_of("paddle", {12, 6})};
       },
       "note toolkit-framework-mismatch: cudaenv install 12.6 && cudaenv use 12.6"},
      {"a framework that builds no extensions",
       [](Facts& facts) { facts.imports = {import_of("cupy", {11})}; }, ""},
      {"an old build folder",
       [](Facts& facts) {
         facts.stale_builds = {{"/no/CMakeCache.txt", "/no/nvcc", {"rm", "-r", "build"}}};
       },
       "warning stale-build-cache: rm -r build"},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
