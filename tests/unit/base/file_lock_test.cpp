#include "base/file_lock.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "base/writing.hpp"
#include "testing.hpp"

namespace cudaenv::inline base {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a lock leaves only its file, and that of a dead process is taken at once") {
  const TemporaryFolder folder("/tmp");
  const fs::path path = folder.path() / ".lock";
  const pid_t child = ::fork();
  if (child == 0) {
    const FileLock lock(path);
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
  REQUIRE(list_names(folder.path() / ".lock.held").size() == 1);
  { const FileLock lock(path, {.per_holder = 0s}); }
  CHECK(list_names(folder.path()) == Strings{".lock"});
}

TEST_CASE("another host's claim is respected until it has been silent for long enough") {
  const TemporaryFolder folder("/tmp");
  make_folders(folder.path() / ".lock.held/elsewhere-12-345");
  CHECK(contains(error_of([&] { FileLock(folder.path() / ".lock", {.per_holder = 0s}); }), "has held"));
  const FileLock lock(folder.path() / ".lock", {.silence = 20ms});
  CHECK_FALSE(is_present(folder.path() / ".lock.held/elsewhere-12-345"));
}

TEST_CASE("a holder keeps giving signs of life") {
  const TemporaryFolder folder("/tmp");
  const FileLock lock(folder.path() / ".lock");
  const fs::path claim = expand(folder.path(), ".lock.held/*").at(0);
  const std::int64_t first = modified_at(claim);
  for (int tries = 0; tries < 3000 && modified_at(claim) == first; ++tries) ::usleep(10'000);
  CHECK(modified_at(claim) > first);
}

}  // namespace
}  // namespace cudaenv::inline base
