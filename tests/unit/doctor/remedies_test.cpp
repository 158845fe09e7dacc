// Machines made at random. No remedy may name a release that cannot run on its machine, or add an error.

#include <random>

#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

struct Driver {
  const char* version;
  Version supported;
  int newest_gpu;
};

template <typename Item>
Item one_of(std::mt19937& random, const std::vector<Item>& items) {
  return items[random() % items.size()];
}

Facts random_machine(std::mt19937& random) {
  const std::vector<Version> releases{{10, 2}, {11, 3}, {11, 8}, {12, 1}, {12, 4}, {12, 8}, {13, 0}};
  const auto driver = one_of<Driver>(random, {{"440.33", {10, 2}, 75},
                                              {"470.57", {11, 4}, 86},
                                              {"535.54", {12, 2}, 90},
                                              {"570.86", {12, 8}, 120},
                                              {"580.65", {13, 0}, 120}});
  Facts facts = sound_facts();
  facts.gpus = {{"", std::min(driver.newest_gpu, one_of<int>(random, {61, 70, 75, 86, 89, 90, 120}))}};
  facts.driver.gpus = facts.gpus;
  facts.driver.kernel_version = driver.version;
  facts.driver.supported = driver.supported;
  facts.driver_files.winners_driver = Version::leading(driver.version);
  facts.installs.clear();
  for (const Version& release : releases) {
    if (random() % 3 != 0 && !(facts.installs.empty() && release == releases.back())) continue;
    KnownInstall& toolkit = *facts.installs.insert(facts.installs.begin(), toolkit_of(release));
    toolkit.max_gcc = compat::limits_of(release).max_gcc;
  }
  put_on_path(facts, one_of(random, facts.installs));
  facts.host_compiler->version = one_of<int>(random, {8, 11, 13});
  facts.all_compilers = {*facts.host_compiler};
  facts.imports = {import_of(one_of<std::string>(random, {"torch", "torch", "jax", "cupy", "paddle"}),
                             random() % 5 == 0 ? Version() : one_of(random, releases))};
  if (random() % 4 == 0) facts.imports.clear();
  if (random() % 2 == 0) facts.sign_of_compiling = "/no/setup.py";
  if (random() % 2 == 0) facts.programs = {"uv"};
  return facts;
}

/// By the tables alone, apart from the code that chooses remedies.
void check_runs_here(const Version& release, const Facts& facts) {
  const int gpu = facts.gpus[0].capability;
  const std::vector<int> built = compat::capabilities_of({release[0], release[1]});
  INFO("CUDA ", release.string());
  CHECK(compat::fit_of_supported(facts.driver.supported, release) != DriverFit::too_old);
  CHECK(std::ranges::any_of(built, [&](int one) { return one / 10 == gpu / 10 && one <= gpu; }));
}

/// The CUDA of the build that a word of an installer's command asks for; else empty.
Version cuda_of_build(const std::string& word) {
  if (const int digits = Version::leading(after(word, "--torch-backend=cu"))[0]; digits != 0)
    return {digits / 10, digits % 10};
  for (const Framework& framework : python::known_frameworks()) {
    for (const python::FrameworkBuild& build : framework.builds) {
      if (word == build.requirement)
        return build.cuda.size() > 1 ? build.cuda : Version{build.cuda[0], build.cuda[0] == 13 ? 0 : 8};
    }
  }
  return {};
}

Strings error_codes(const Facts& facts) {
  Strings codes;
  for (const Finding& finding : diagnose(facts)) {
    if (finding.severity == Severity::error) codes.push_back(finding.code);
  }
  return codes;
}

/// Whether it holds a switch.
bool check_remedy(const Finding& finding, const Facts& facts) {
  INFO(finding.code, ": ", finding.fix);
  Facts later = facts;
  later.is_trial = true;
  const Strings errors = error_codes(later);
  for (const auto& [kind, words] : finding.remedy.actions) {
    for (const std::string& word : words) {
      if (!cuda_of_build(word).empty()) check_runs_here(cuda_of_build(word), facts);
    }
    if (words.back() == "gcc") later.host_compiler->version = 5;
    if (kind != Action::Kind::selection) continue;
    const Version named = Version::leading(replace_all(words[0], "system-", ""));
    KnownInstall toolkit = toolkit_of({named[0], named[1]});
    toolkit.max_gcc = compat::limits_of(toolkit.release).max_gcc;
    check_runs_here(toolkit.release, facts);
    // The libraries alone of an old release come without its runfile, and with no nvcc.
    if (finding.remedy.download.empty() && named < Version{11, 4} && !words[0].starts_with("system-"))
      toolkit.components.clear();
    put_on_path(later, toolkit);
    for (const std::string& code : error_codes(later)) CHECK_MESSAGE(includes(errors, code), code);
    return true;
  }
  return false;
}

TEST_CASE("no remedy names a release that cannot run here, and none adds an error") {
  const Strings logs{"libcudart.so.11.0: cannot open shared object file",
                     "libcublas.so.13: cannot open shared object file",
                     "libcudnn.so.8: cannot open shared object file",
                     "nvcc: not found",
                     "Unsupported gpu architecture 'compute_89'",
                     "Unsupported .version 8.8; current version is '8.1'",
                     "a.cu: error: texture is not a template",
                     "cuda_fp8.h: No such file or directory",
                     "unsupported GNU version",
                     "no kernel image is available"};
  std::vector<std::vector<LogMatch>> matches;
  for (const std::string& log : logs) {
    LogReader reader;
    reader.read(log);
    matches.push_back(reader.finish());
  }
  int switches = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Facts facts = random_machine(random);
    Findings findings = diagnose(facts);
    append(findings, causes_of(matches[seed % matches.size()], facts));
    for (const Finding& finding : findings) switches += check_remedy(finding, facts) ? 1 : 0;
  }
  CHECK(switches > 200);
}

}  // namespace
}  // namespace cudaenv::doctor
