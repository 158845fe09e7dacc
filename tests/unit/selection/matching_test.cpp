#include "selection/matching.hpp"
#include "testing.hpp"

namespace cudaenv::selection {
namespace {

toolkit::Install toolkit(const Version& release, bool compiler = true,
                         toolkit::Kind kind = toolkit::Kind::system) {
  toolkit::Install install{.name = "a", .kind = kind, .root = "/a", .release = release};
  if (compiler) install.components["nvcc"] = {release[0], release[1], 131};
  return install;
}

TEST_CASE("a request matches field by field") {
  toolkit::Install install = toolkit({12, 10});
  const auto answers = [&](const char* text) { return matches(parse_request(text), install); };
  CHECK(answers("12"));
  CHECK_FALSE(answers("12.1"));
  CHECK(answers("12.10.131"));
  CHECK_FALSE(answers("12.10.99"));
  CHECK(answers("12.10.2"));  // Its update is unknown.
  install.update = 1;
  CHECK(answers("12.10.1"));
  CHECK_FALSE(answers("12.10.2"));
}

TEST_CASE("each rank outweighs all those after it") {
  std::vector<toolkit::Install> order{toolkit({11, 0}, true, toolkit::Kind::pip),
                                      toolkit({12, 4}, true, toolkit::Kind::pip),
                                      toolkit({12, 0}, true, toolkit::Kind::pip),
                                      toolkit({12, 0}),
                                      toolkit({12, 0}),
                                      toolkit({12, 0}),
                                      toolkit({12, 0}, true, toolkit::Kind::managed),
                                      toolkit({12, 0}, true, toolkit::Kind::conda),
                                      toolkit({13, 0}, false)};
  order[0].math_headers = order[8].math_headers = true;
  order[2].root = "/active/lib/python3.11/site-packages";
  order[3].update = 1;
  order[3].name = order[5].name = "b";
  order[6].update = 2;
  for (std::size_t i = 0; i + 1 < order.size(); ++i) {
    CAPTURE(i);
    CHECK(ranks_above(order[i], order[i + 1], {.active_environments = {"/active"}}));
    CHECK_FALSE(ranks_above(order[i + 1], order[i], {.active_environments = {"/active"}}));
  }
}

TEST_CASE("auto takes the same release, else the nearest, and wants a compiler") {
  const auto prefers = [](const toolkit::Install& left, const toolkit::Install& right) {
    return suits_better(left, right, {12, 4}, {}, {});
  };
  CHECK(prefers(toolkit({12, 4}), toolkit({12, 9})));
  CHECK(prefers(toolkit({12, 2}), toolkit({12, 9})));
  CHECK(prefers(toolkit({12, 6}), toolkit({12, 2})));
  CHECK(prefers(toolkit({12, 9}), toolkit({12, 4}, false)));
}

TEST_CASE("frameworks agree on a major, or the error says what to install") {
  CHECK(cuda_wanted_by(
            {{.name = "jax", .cuda = {12}}, {.name = "cpu"}, {.name = "onnxruntime", .cuda = {12, 2}}}) ==
        Version{12, 2});
  CHECK(contains(error_of([] {
                   cuda_wanted_by({{.name = "torch", .cuda = {12, 4}}, {.name = "cupy", .cuda = {11}}});
                 }),
                 "install a build of cupy for CUDA 12"));
}

}  // namespace
}  // namespace cudaenv::selection
