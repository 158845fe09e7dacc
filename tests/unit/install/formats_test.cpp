#include "install/managed.hpp"
#include "selection/lock_file.hpp"
#include "test_data.hpp"
#include "testing.hpp"

using namespace cudaenv;
using namespace cudaenv::install;

namespace {

fs::path sample(const char* name) { return test_data("formats/1") / name; }

/// The lock in these bytes, as cudaenv would write it.
std::string rewritten(const std::string& bytes) {
  const TemporaryFolder folder("/tmp");
  const fs::path file = folder.path() / selection::lock_name;
  write_new_file(file, bytes);
  selection::write_lock(file, *selection::read_lock(file));
  return read_or_empty(file);
}

}  // namespace

TEST_CASE("a format 1 lock opens, however it was saved") {
  const selection::Lock lock = *selection::read_lock(sample(selection::lock_name));
  const std::vector<Recipe>& recipes = lock.platforms.at("linux-x86_64");
  CHECK(lock.request == "12.8 cudnn=9");
  CHECK(recipes.at(0).profile == Profile::minimal);
  CHECK(recipes.at(0).packages.at(1).version == "12.8.90");

  const std::string text = read_or_empty(sample(selection::lock_name));
  CHECK(rewritten(text) == text);
  CHECK(rewritten("\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")) == text);
  CHECK(rewritten(replace_all(text, "fcaf9049", "FCAF9049")) == text);
}

TEST_CASE("a lock can hold no host, option or path") {
  const std::string text = read_or_empty(sample(selection::lock_name));
  for (const char* word : {"https://example.org/x", "--index-url", "../x", "a b", "channel::x", ""}) {
    for (const char* value : {"\"cuda_nvcc\"", "\"12.8.93\"", "\"12.8.1\"", "\"nvidia\""})
      CHECK(contains(error_of([&] { rewritten(replace_all(text, value, fmt::format("\"{}\"", word))); }),
                     selection::lock_name));
  }
  CHECK(contains(error_of([&] { rewritten(text + std::string(1U << 20U, '#')); }), "larger than 1 MiB"));
}

TEST_CASE("a format 1 marker and file list open") {
  const Recipe locked =
      selection::read_lock(sample(selection::lock_name))->platforms.at("linux-x86_64").at(1);
  const ManagedInstall known = *managed_install_at(sample("install"));
  CHECK(known.recipe.holds(locked));
  CHECK(selection::is_made_of({.kind = toolkit::Kind::managed, .root = known.root}, locked));
  CHECK(a_lost_file(known.root) == "lib/libcudnn.so.9");
  CHECK(files_of_others(known.root).empty());
}
