#include "gpucode/gpu_code.hpp"

#include "testing.hpp"

namespace cudaenv::gpucode {
namespace {

/// Containers are separated by `|`.
Fit fit_for(const std::string& containers, int capability) {
  GpuCode code;
  for (const std::string& list : split(containers, '|')) {
    Container container;
    for (const std::string& name : words(list)) {
      const Architecture one = compat::architecture_named(name).value_or(Architecture());
      for (Container* into : {&container, &code.all})
        (name.starts_with("sm") ? into->cubins : into->ptx).insert(one);
    }
    ++code.lists[container];
  }
  return judge(code, capability).fit;
}

TEST_CASE("NVIDIA's rules for cubins, PTX and special targets") {
  const std::vector<std::tuple<const char*, int, Fit>> cases{
      {"sm_80", 86, Fit::cubin},       {"sm_86", 80, Fit::none},
      {"sm_86", 90, Fit::none},        {"compute_75", 120, Fit::ptx},
      {"compute_90", 89, Fit::none},   {"sm_90a", 90, Fit::cubin},
      {"sm_100a", 103, Fit::none},     {"compute_90a", 100, Fit::none},
      {"sm_100f", 103, Fit::cubin},    {"sm_103f", 100, Fit::none},
      {"compute_100f", 103, Fit::ptx}, {"compute_100f", 120, Fit::none},
      {"sm_80", 87, Fit::none},        {"sm_90a compute_90", 120, Fit::ptx}};
  for (const auto& one : cases) {
    INFO(std::get<0>(one), " on ", std::get<1>(one));
    CHECK(fit_for(std::get<0>(one), std::get<1>(one)) == std::get<2>(one));
  }
}

TEST_CASE("every general container must serve the GPU, unless the library chooses by GPU") {
  CHECK(fit_for("sm_80 sm_90|sm_90", 80) == Fit::none);
  CHECK(fit_for("sm_80|compute_75", 80) == Fit::ptx);
  CHECK(fit_for("sm_80 sm_90|sm_90a", 80) == Fit::cubin);
  CHECK(fit_for("sm_70 sm_80 sm_90|sm_70|sm_80|sm_90|sm_60", 80) == Fit::cubin);
  CHECK(fit_for("sm_70 sm_80 sm_90|sm_70|sm_80|sm_90|sm_60", 60) == Fit::none);
}

TEST_CASE("a version of PTX tells the release") {
  CHECK(compat::release_of_ptx({6, 5}) == Version{10, 2});
  CHECK(compat::release_of_ptx({7, 8}) == Version{11, 8});
  CHECK(compat::release_of_ptx({8, 7}) == Version{12, 8});
  CHECK(compat::release_of_ptx({9, 0}) == Version{13, 0});
}

}  // namespace
}  // namespace cudaenv::gpucode
