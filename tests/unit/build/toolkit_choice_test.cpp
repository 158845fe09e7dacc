#include "build/toolkit_choice.hpp"

#include "build/torch.hpp"
#include "testing.hpp"

namespace cudaenv::build {
namespace {

Install toolkit_of(const Version& release, bool has_nvcc = true, bool has_math = true) {
  Install toolkit{.name = release.string(), .release = release, .math_headers = has_math};
  if (has_nvcc) toolkit.components["nvcc"] = release;
  return toolkit;
}

std::string chosen_for(const Needs& needs, bool insists = false) {
  const std::vector<Install> toolkits{toolkit_of({11, 8}), toolkit_of({12, 1}, false),
                                      toolkit_of({12, 4}, true, false), toolkit_of({12, 6}),
                                      toolkit_of({13, 0})};
  const Install* best = best_for_build(toolkits, needs, insists, {});
  return best == nullptr ? "none" : best->name;
}

TEST_CASE("the toolkit has a compiler, the framework's major, the headers and the GPUs") {
  const python::Framework torch{.name = "torch", .cuda = {12, 1}};
  CHECK(chosen_for({}) == "13.0");
  CHECK(chosen_for({.gpus = {{.capability = 70}}}) == "12.6");
  CHECK(chosen_for({.framework = torch}) == "12.4");
  CHECK(chosen_for({.framework = torch, .math_libraries = true}) == "12.6");
  CHECK(chosen_for({.framework = torch, .gpus = {{.capability = 120}}}) == "none");
  CHECK(chosen_for({.framework = torch, .gpus = {{.capability = 120}}}, true) == "12.4");
  CHECK(chosen_for({.driver = {.supported = {12, 8}}}) == "12.6");
  CHECK(chosen_for({.driver = {.supported = {12, 2}}}) == "11.8");  // That driver cannot compile 12.6's PTX.
}

TEST_CASE("what is installed is the framework's own release, or the nearest for the GPUs") {
  const python::Framework torch{.name = "torch", .cuda = {12, 4}};
  CHECK(release_to_install({.framework = torch, .gpus = {{.capability = 86}}}) == Version{12, 4});
  CHECK(release_to_install({.framework = torch, .gpus = {{.capability = 120}}}) == Version{12, 8});
  CHECK(release_to_install({}) == Version{12});
  CHECK(release_to_install({.gpus = {{.capability = 37}}}) == Version{11});
  CHECK(objection_to({13, 0}, {.framework = torch}).value_or(doctor::Finding()).code ==
        "toolkit-framework-mismatch");
  CHECK(objection_to({13}, {.gpus = {{.capability = 70}}}).value_or(doctor::Finding()).code ==
        "build-arch-unsupported");
  CHECK_FALSE(objection_to({12}, {.framework = torch, .gpus = {{.capability = 70}}}));
}

TEST_CASE("torch's list holds only what torch and nvcc both take") {
  const TorchRules torch =
      TorchRules::in("supported_arches = ['7.0', '7.5',\n '8.0', '8.6', '9.0', '9.0a']\n'-std=c++17'");
  CHECK(torch.cxx_standard == 17);
  CHECK(torch.list_for({.gpus = compat::parse_gpus("8.9,9.0a", "")}, {12, 4}) == "8.6;9.0a");
  CHECK(torch.list_for({.gpus = compat::parse_gpus("h100", "")}, {11, 7}) == "8.6");
  Targets guess;
  guess.settle({12, 8}, torch.architectures);
  CHECK(torch.list_for(guess, {12, 8}) == "7.0;8.0;9.0+PTX");
  guess = {};
  guess.settle({13, 0}, {});
  CHECK(TorchRules().list_for(guess, {13, 0}) == "7.5;8.0;9.0;10.0;12.0+PTX");
}

}  // namespace
}  // namespace cudaenv::build
