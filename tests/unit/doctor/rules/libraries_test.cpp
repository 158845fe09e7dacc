#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

using probe::Status;

/// The library comes from a folder on LD_LIBRARY_PATH.
ComponentReport& probe_finds(Facts& facts, const std::string& component, Status status,
                             const Version& version) {
  const fs::path path = "/no/lib/lib" + component + ".so";
  set_library_path(facts, "/no/lib");
  facts.paths[path].given_by = {"/no/lib"};
  facts.build_files.has_cudnn_header = true;
  return facts.report.components.emplace_back(ComponentReport{component, status, version, path, path});
}

TEST_CASE("the libraries that a native program gets") {
  check_cases({
      {"a sound cuDNN",
       [](Facts& facts) {
         probe_finds(facts, "cudnn", Status::ok, {9, 1, 0});
       },
       ""},
      {"another cuDNN wins",
       [](Facts& facts) {
         probe_finds(facts, "cudnn", Status::mismatch, {9, 1, 0});
       },
       "warning cudnn-wrong-or-split: unset LD_LIBRARY_PATH"},
      {"a cuDNN with a stray part",
       [](Facts& facts) {
         probe_finds(facts, "cudnn", Status::mismatch, {9, 1, 0}).offender = "/no/libcudnn_ops.so.9";
       },
       "error cudnn-wrong-or-split: unset LD_LIBRARY_PATH"},
      {"a stray part of the same release",
       [](Facts& facts) {
         probe_finds(facts, "cudnn", Status::mismatch, {9, 1, 0}).offender = "/no/libcudnn_ops.so.9";
         facts.with_twin_part = {"cudnn"};
       },
       ""},
      {"an older cudart wins",
       [](Facts& facts) {
         probe_finds(facts, "cudart", Status::mismatch, {12, 0});
       },
       "warning mixed-toolkit-components: unset LD_LIBRARY_PATH"},
      {"a newer cudart wins",
       [](Facts& facts) {
         probe_finds(facts, "cudart", Status::mismatch, {12, 9});
       },
       ""},
      {"a broken cudart",
       [](Facts& facts) {
         probe_finds(facts, "cudart", Status::broken, {12, 8});
       },
       "error toolkit-incomplete: unset LD_LIBRARY_PATH"},
      {"another release's header",
       [](Facts& facts) {
         probe_finds(facts, "nccl", Status::ok, {2, 21, 5});
         facts.addon_headers["nccl"] = {"/no/nccl.h", {2, 18, 1}};
       },
       "warning nccl-version-clash: cudaenv use system-12.8 && cudaenv install nccl && cudaenv use "
       "system-12.8"},
      {"two NCCLs",
       [](Facts& facts) {
         facts.nccl_copies = {{"/no/a/libnccl.so.2", {2, 21}}, {"/no/b/libnccl.so.2", {2, 18}}};
       },
       "warning nccl-version-clash: cudaenv use system-12.8"},
      {"a link that leads nowhere",
       [](Facts& facts) {
         facts.library_links = {{"/no/lib/libcudnn.so", "gone"}};
       },
       "warning cudnn-wrong-or-split: sudo rm /no/lib/libcudnn.so"},
      {"a link that leads somewhere",
       [](Facts& facts) {
         facts.library_links = {{"/no/lib/libcudnn.so", "a", "/no/lib/a"}};
       },
       ""},
  });
}

}  // namespace
}  // namespace cudaenv::doctor
