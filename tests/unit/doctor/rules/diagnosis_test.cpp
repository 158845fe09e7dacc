#include <boost/filesystem/operations.hpp>
#include <regex>

#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

std::string first_cause(std::string_view log, const Facts& facts) {
  Findings causes;
  LogReader reader;
  reader.read(log);
  without_io([&] { causes = causes_of(reader.finish(), facts); });
  causes.resize(1);
  return summary_of(causes);
}

TEST_CASE("a sound machine has no findings") {
  check_cases({{"as it is", [](Facts&) {}, ""}});
}

TEST_CASE("a log's cause is what the machine shows, or else the usual one") {
  Facts facts = sound_facts();
  const char* error_35 = "CUDA driver version is insufficient";
  CHECK(first_cause(error_35, facts) == "error driver-too-old: nvidia-smi");
  CHECK(first_cause("libcudart.so.11.0: cannot open shared object file", facts) ==
        "error cuda-major-missing: cudaenv use system-11.8");
  CHECK(first_cause("CUDA_HOME is not set", facts) == "error cuda-home-wrong: cudaenv use auto");
  facts.imports.clear();
  facts.has_hook = false;
  facts.shell = dialect::Shell::fish;
  CHECK(first_cause("CUDA_HOME is not set", facts) ==
        "error cuda-home-wrong: cudaenv env latest --format fish | source");
  facts.driver = {.cards = {"/no/pci"}};
  CHECK(first_cause(error_35, facts) == "error driver-not-usable: sudo modprobe nvidia");
}

// `without_io` sees through every call but only on the branches that a test takes. This sees every branch.
TEST_CASE("the rules name nothing that looks at the machine") {
  const std::regex impure(
      R"(\b(is_(file|folder|program|link|present)|same_file|(real|absolute)_path|link_target|working_folder|)"
      R"(modified_at|list_names|expand|first_existing|read_\w+|run(_all)?|this_program|find_\w*program|defines|)"
      R"(driver_of|contents_of|\w+_version|find_installs|has_symbol|look_at|gather_\w+|getenv|time|access)\(|)"
      R"(\b(fs::(?!path\b)|chrono|fstream|MappedFile|LibrarySearch|LoadPlan|Registry|KnownInstalls|contents\.))");
  // With ccache, `__FILE__` is relative to the build folder.
  const fs::path tests = fs::absolute(__FILE__, this_program().parent_path() / "../..").parent_path();
  const Paths sources = expand(tests / "../../../../cudaenv/doctor", "rules/*.?pp");
  REQUIRE_FALSE(sources.empty());
  for (const fs::path& source : sources) {
    INFO(source.string());
    for (const std::string& line : split(read_or_empty(source), '\n')) {
      const std::string code(before(line, "// "));
      if (std::regex_search(code, impure)) FAIL_CHECK(code);
    }
    const bool has_rules = contains(read_or_empty(source), "\nconst Topic ");
    if (has_rules) CHECK(is_file(tests / (source.stem().string() + "_test.cpp")));
  }
}

}  // namespace
}  // namespace cudaenv::doctor
