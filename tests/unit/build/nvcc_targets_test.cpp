#include "build/nvcc_targets.hpp"

#include <random>

#include "compat/limits.hpp"
#include "testing.hpp"

namespace cudaenv::build {
namespace {

CompilePlan plan_for(const Version& release, const std::string& targets) {
  CompilePlan plan{.release = release};
  for (const std::string& name : words(targets))
    plan.targets.push_back(compat::architecture_named("sm_" + name).value_or(Architecture()));
  return plan;
}

/// `G80:sm_86` is short for `-gencode=arch=compute_80,code=sm_86`, in the arguments and in the result.
std::string retargeted(const std::string& arguments, const CompilePlan& plan, const Retreat& retreat = {}) {
  const std::string spelled =
      replace_all(replace_all(arguments, "G", "-gencode=arch=compute_"), ":", ",code=");
  const std::string result = join(retarget(words(spelled), plan, retreat).arguments, " ");
  return replace_all(replace_all(result, "-gencode=arch=compute_", "G"), ",code=", ":");
}

TEST_CASE("every spelling of an architecture list is narrowed to the target") {
  const CompilePlan plan = plan_for({12, 4}, "86");
  for (const char* list : {"G70:sm_70 G80:sm_80", "-gencode arch=compute_90,code=sm_90",
                           "--generate-code arch=compute_35,code=sm_35", "-arch=compute_60 -code=sm_60,sm_61",
                           "--gpu-architecture compute_50 --gpu-code sm_50"}) {
    CAPTURE(list);
    CHECK(retargeted(fmt::format("-c {} a.cu", list), plan) == "-c a.cu G86:sm_86");
  }
  for (const char* list : {"", "-arch sm_20", "-arch=native", "-arch=all-major",
                           "--generate-code=arch=compute_75,code=[compute_75,sm_75]",
                           "-gencode arch=compute_52,code=\\\"sm_52,compute_52\\\""}) {
    CAPTURE(list);
    CHECK(retargeted(fmt::format("-c {} a.cu", list), plan) == "-c a.cu G86:compute_86 G86:sm_86");
  }
}

TEST_CASE("a call that is right already, or is not understood, stays as it is") {
  const CompilePlan plan = plan_for({12, 4}, "86");
  for (const char* call : {"-arch=sm_86 a.cu", "a.cu G86:sm_86 -O3", "G90a:sm_90a a.cu", "-arch=sm_90a a.cu",
                           "-arch=future a.cu", "-Xptxas -arch=sm_50 G86:sm_86 a.cu",
                           "-cubin -arch=sm_75 a.cu", "-ptx -arch=compute_75 a.cu", "-E a.cu"})
    CHECK(retargeted(call, plan) == call);
  CHECK(retargeted("G35:sm_35 a.cu", plan_for({12, 4}, "")) == "G35:sm_35 a.cu");
}

TEST_CASE("special architectures are kept for the GPU that runs them") {
  CHECK(retargeted("G80:sm_80 G90a:sm_90a", plan_for({12, 4}, "90")) == "G90a:sm_90a");
  CHECK(retargeted("G80:sm_80 G90:sm_90 G90a:sm_90a", plan_for({12, 4}, "90")) == "G90:sm_90 G90a:sm_90a");
  CHECK(retargeted("G80:sm_80 G90a:sm_90a", plan_for({12, 4}, "86")) == "G86:sm_86");
  CHECK(retargeted("G80:sm_80 G100f:sm_100f", plan_for({13, 0}, "103")) == "G100f:sm_100f");
  CHECK(retargeted("G80:sm_80", plan_for({12, 4}, "90a")) == "G90a:sm_90a");
}

TEST_CASE("a GPU newer than nvcc gets older machine code, or else PTX") {
  CHECK(retargeted("G70:sm_70", plan_for({11, 7}, "89")) == "G86:sm_86");
  CHECK(retargeted("G70:sm_70", plan_for({12, 4}, "120")) == "G90:compute_90 G90:sm_90");
}

TEST_CASE("modes that take one architecture get one") {
  const CompilePlan plan = plan_for({13, 0}, "80 90");
  CHECK(retargeted("-ptx -arch=compute_50 a.cu", plan) == "-ptx a.cu -arch=compute_80");
  CHECK(retargeted("-ptx -arch=compute_90 a.cu", plan) == "-ptx a.cu -arch=compute_80");
  CHECK(retargeted("-dlto -arch=sm_75 a.cu", plan_for({13, 0}, "86")) == "-dlto a.cu -arch=sm_86");
  CHECK(retargeted("G75:lto_75 a.cu", plan) == "a.cu G80:lto_80 G90:lto_90");
}

TEST_CASE("retreats, and a guess, keep to what the source can do") {
  CompilePlan plan = plan_for({12, 8}, "70 80 90");
  CHECK(retargeted("G52:sm_52", plan_for({12, 8}, "86"), {.newest_features = 60}) == "G60:sm_86");
  CHECK(retargeted("G80:sm_80", plan, {.to_own_floor = true}) == "G80:sm_80 G90:sm_90");
  plan.targets_are_guessed = true;
  CHECK(retargeted("G75:sm_75", plan) == "G75:sm_75 G80:sm_80 G90:compute_90 G90:sm_90");
}

TEST_CASE("whatever the list was, nvcc knows the new one, it serves each target, and it is final") {
  std::seed_seq seed{12};
  std::mt19937 random(seed);
  const std::vector<int> all{30, 35, 52, 61, 70, 75, 80, 86, 89, 90, 100, 120};
  const std::vector<Version> releases{{11, 2}, {11, 8}, {12, 4}, {12, 9}, {13, 0}};
  for (int round = 0; round < 200; ++round) {
    const int gpu = all[5 + random() % 7];
    const CompilePlan plan = plan_for(releases[random() % releases.size()], std::to_string(gpu));
    Strings arguments{"a.cu"};
    for (auto count = random() % 4; count > 0; --count)
      arguments.push_back(fmt::format("-gencode=arch=compute_{0},code={1}_{0}", all[random() % all.size()],
                                      count == 2 ? "compute" : "sm"));
    const Strings result = retarget(arguments, plan).arguments;
    CAPTURE(join(arguments, " "));
    bool serves = false;
    for (const std::string& flag : Strings(result.begin() + 1, result.end())) {
      const Architecture code = compat::architecture_named(after(flag, ",code=")).value_or(Architecture());
      CHECK(compat::compiles_for(plan.release, code));
      serves = serves || (contains(flag, "=sm_") ? cubin_runs(code, gpu, plan.release) : ptx_runs(code, gpu));
    }
    CHECK(serves);
    CHECK(retarget(result, plan).arguments == result);
  }
}

TEST_CASE("only a whole /usr/local/cuda is replaced") {
  CHECK(with_toolkit("-I/usr/local/cuda-10.2/include -L /usr/local/cuda", "/t") == "-I/t/include -L /t");
  for (const char* other :
       {"/usr/local/cudaenv/x", "/home/usr/local/cuda/x", "/usr/local/cuda-samples/x", "/usr/local/cuda_sdk"})
    CHECK(with_toolkit(other, "/t") == other);
}

}  // namespace
}  // namespace cudaenv::build
