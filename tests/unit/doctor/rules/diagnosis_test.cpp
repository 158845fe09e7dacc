#include <boost/filesystem/operations.hpp>
#include <regex>

#include "doctor/rules_testing.hpp"

namespace cudaenv::doctor {
namespace {

TEST_CASE("a sound machine has no findings") {
  check_cases({{"as it is", [](Facts&) {}, ""}});
}

// `without_io` sees through every call but only on the branches that a test takes. This sees every branch.
TEST_CASE("the rules name nothing that looks at the machine") {
  const std::regex impure(
      R"(\b(is_(file|folder|program|link|present)|same_file|(real|absolute)_path|link_target|working_folder|)"
      R"(modified_at|list_names|expand|first_existing|read_\w+|run_all|this_program|find_\w*program|defines|)"
      R"(driver_of|contents_of|(?!public)\w+_version|find_installs|has_symbol|look_at|gather_\w+|getenv|time|access)\(|)"
      R"(\b(fs::(?!path\b)|chrono|fstream|MappedFile|LibrarySearch|LoadPlan|Registry|KnownInstalls|contents\.))");
  // With ccache, `__FILE__` is relative to the build folder.
  const fs::path tests = fs::absolute(__FILE__, this_program().parent_path() / "../..").parent_path();
  const Paths sources = expand(tests / "../../../../cudaenv/doctor", "r[ue]*/*.?pp");
  REQUIRE_FALSE(sources.empty());
  for (const fs::path& source : sources) {
    INFO(source.string());
    for (const std::string& line : split(read_or_empty(source), '\n')) {
      const std::string code(before(line, "// "));
      if (std::regex_search(code, impure) || contains(code, " run(")) FAIL_CHECK(code);
    }
    const bool has_rules = contains(read_or_empty(source), "\nconst Topic ");
    if (has_rules) CHECK(is_file(tests / (source.stem().string() + "_test.cpp")));
  }
}

}  // namespace
}  // namespace cudaenv::doctor
