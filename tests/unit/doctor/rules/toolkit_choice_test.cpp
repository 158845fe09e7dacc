#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

void link_to(Facts& facts, const Install& toolkit) {
  facts.link = {link::LinkState::Type::link, toolkit.root};
  facts.link_toolkit = toolkit;
  facts.paths[link::default_link].is_folder = true;
}

TEST_CASE("whether PATH, CUDA_HOME and the link agree") {
  check_cases({
      {"CUDA_HOME names no toolkit", [](Facts& facts) { facts.bad_homes = {{"CUDA_HOME"}}; },
       "error cuda-home-wrong: export CUDA_HOME=/no/cuda-12.8"},
      {"CUDACXX names no program", [](Facts& facts) { facts.has_bad_cudacxx = true; },
       "error cuda-home-wrong: unset CUDACXX"},
      {"CUDA_HOME names another",
       [](Facts& facts) {
         facts.home_variable = "CUDA_HOME";
         facts.home_toolkit = facts.installs[1];
       },
       "warning cuda-home-wrong: cudaenv use system-12.8"},
      {"an older nvcc in /usr/bin comes first",
       [](Facts& facts) {
         facts.compilers.insert(facts.compilers.begin(), {"/usr/bin/nvcc", facts.installs[1]});
       },
       "warning nvcc-shadowed: cudaenv use system-12.8"},
      {"an older nvcc comes later",
       [](Facts& facts) {
         facts.compilers.push_back({"/no/cuda-11.8/bin/nvcc", facts.installs[1]});
       },
       ""},
      {"CMake would take /usr/bin/nvcc", [](Facts& facts) { facts.paths["/usr/bin"].has_nvcc = true; },
       "note nvcc-shadowed: export CUDACXX=/no/cuda-12.8/bin/nvcc"},
      {"the link leads nowhere", [](Facts& facts) { facts.link.type = link::LinkState::Type::link; },
       "warning cuda-symlink: sudo /no/bin/cudaenv link /no/cuda-12.8"},
      {"the link leads to another",
       [](Facts& facts) {
         link_to(facts, facts.installs[1]);
         facts.paths["/usr/local"].is_writable = true;
       },
       "note cuda-symlink: /no/bin/cudaenv link /no/cuda-12.8"},
      {"the link leads to the same", [](Facts& facts) { link_to(facts, facts.installs[0]); }, ""},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
