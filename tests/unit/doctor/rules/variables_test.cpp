#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

void pin_other_toolkit(Facts& facts) {
  facts.selection = {{.origin = selection::Origin::file, .file = "/no/.cuda-version"}, {facts.installs[1]}};
}

TEST_CASE("variables that are misspelt, wrong or not inherited") {
  check_cases({
      {"a misspelling", [](Facts& facts) { facts.environment.set("CUDA_HOEM", "/no/x"); },
       "warning env-var-mistake: export CUDA_HOME=/no/x && unset CUDA_HOEM"},
      {"two slips in a long name", [](Facts& facts) { facts.environment.set("LD_LIBARY_PTH", "/no/x"); },
       "warning env-var-mistake: export LD_LIBRARY_PATH=/no/x && unset LD_LIBARY_PTH"},
      {"other products' variables",
       [](Facts& facts) {
         for (const char* name : {"CUDF_HOME", "CUDNN_HOME", "DYLD_LIBRARY_PATH"})
           facts.environment.set(name, "/no/x");
       },
       ""},
      {"a quoted tilde", [](Facts& facts) { facts.environment.set("LD_LIBRARY_PATH", "~/lib"); },
       "warning env-var-mistake: export LD_LIBRARY_PATH=/no/home/lib"},
      {"a folder that is gone, in fish",
       [](Facts& facts) {
         facts.environment.set("LD_LIBRARY_PATH", "/no/x");
         facts.shell = dialect::Shell::fish;
       },
       "note env-var-mistake: set -e LD_LIBRARY_PATH"},
      {"a file for a folder, in tcsh",
       [](Facts& facts) {
         facts.environment.set("LD_LIBRARY_PATH", "/no/x/a.so");
         facts.paths["/no/x/a.so"].is_file = true;
         facts.shell = dialect::Shell::tcsh;
       },
       "warning env-var-mistake: setenv LD_LIBRARY_PATH /no/x"},
      {"a request that nothing meets",
       [](Facts& facts) { facts.selection_error = Error("no CUDA 9", "install it"); },
       "error selection-unavailable: "},
      {"a pin without the hook",
       [](Facts& facts) {
         pin_other_toolkit(facts);
         facts.has_hook = false;
       },
       "warning env-not-inherited: eval \"$(cudaenv env system-11.8 --format bash)\""},
      {"a pin with shims",
       [](Facts& facts) {
         pin_other_toolkit(facts);
         facts.has_shims = true;
       },
       ""},
      {"a start-up file that was not read",
       [](Facts& facts) {
         facts.compilers.clear();
         facts.environment.unset("PATH");
         facts.rc_lines = {{.variable = "PATH", .value = "/no/cuda-12.8/bin:$PATH"}};
       },
       "warning env-not-inherited: export PATH=/no/cuda-12.8/bin"},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
