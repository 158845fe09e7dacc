#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

void use_layout(Facts& facts, toolkit::Layout layout) {
  facts.installs[0].layout = facts.toolkit->layout = layout;
  facts.build_files = {.has_usual_layout = false,
                       .runtime_header = {"/no/targets/include/cuda_runtime_api.h"}};
}

TEST_CASE("whether the toolkit is whole") {
  check_cases({
      {"no nvcc", [](Facts& facts) { facts.toolkit->components.clear(); },
       "note toolkit-incomplete: cudaenv use system-12.8"},
      {"no nvcc for a build",
       [](Facts& facts) {
         facts.toolkit->components.clear();
         facts.installs.clear();
         facts.sign_of_compiling = "/no/setup.py";
       },
       "error toolkit-incomplete: cudaenv install 12.8 && cudaenv use 12.8"},
      {"no toolkit", [](Facts& facts) { facts.toolkit.reset(); }, ""},
      {"no toolkit for a build",
       [](Facts& facts) {
         facts.toolkit.reset();
         facts.sign_of_compiling = "/no/setup.py";
       },
       "warning cuda-home-wrong: cudaenv use system-12.8"},
      {"no ptxas",
       [](Facts& facts) {
         facts.build_files.missing_core = facts.installs[0].build_files.missing_core = {"ptxas"};
       },
       "error toolkit-incomplete: cudaenv install 12.8 && cudaenv use 12.8"},
      {"no math headers", [](Facts& facts) { facts.build_files.missing_math_headers = {"cusparse.h"}; },
       "note toolkit-incomplete: cudaenv use system-12.8"},
      {"no cudnn.h",
       [](Facts& facts) { facts.report.components = {{.component = "cudnn", .path = "/no/libcudnn.so.9"}}; },
       "note toolkit-incomplete: cudaenv use system-12.8 && cudaenv install cudnn && cudaenv use "
       "system-12.8"},
      {"conda's layout", [](Facts& facts) { use_layout(facts, toolkit::Layout::conda); },
       "note conda-layout: cudaenv use system-12.8"},
      {"conda's layout with CPATH",
       [](Facts& facts) {
         use_layout(facts, toolkit::Layout::conda);
         facts.environment.set("CPATH", "/no/targets/include");
       },
       ""},
      {"the wheels' layout", [](Facts& facts) { use_layout(facts, toolkit::Layout::wheels); },
       "note unversioned-so-missing: cudaenv use system-12.8"},
      {"wheels of two releases",
       [](Facts& facts) {
         facts.distributions = {{"nvidia-nvvm", "12.9.1", "/no/cuda-12.8/a.dist-info"}};
       },
       "error mixed-toolkit-components: /no/python -m pip install 'nvidia-nvvm==12.8.*'"},
  });
}

TEST_CASE("a toolkit that is got for its compiler comes with a gcc that it accepts") {
  Facts facts = sound_facts();
  facts.imports.clear();
  put_on_path(facts, toolkit_of({10, 2}));
  facts.toolkit->components.clear();
  facts.host_compiler.reset();
  facts.gpus.clear();
  facts.sign_of_compiling = "/no/setup.py";
  CHECK(contains(diagnose(facts)[0].fix, ".run && cudaenv install 10.2 gcc && "));
}

TEST_CASE("a fix that takes a runfile says where to get it") {
  Facts facts = sound_facts();
  facts.imports.clear();
  put_on_path(facts, toolkit_of({11, 2}));
  facts.build_files.missing_core = {"ptxas"};
  const Finding first = diagnose(facts)[0];
  CHECK(first.fix.starts_with("cudaenv install ./cuda_11.2.2_"));
  CHECK(contains(first.message, ". First download cuda_11.2.2_"));
}

}  // namespace
}  // namespace cudaenv::doctor
