#include "machine/resources.hpp"

#include "base/places.hpp"
#include "base/writing.hpp"
#include "testing.hpp"

namespace cudaenv::machine {
namespace {

TEST_CASE("the tightest limit of any control group above this process holds") {
  const TemporaryFolder root(Places::from(Environment::of_this_process()).temporary);
  const auto write = [&](const std::string& name, const std::string& text) {
    make_folders((root.path() / name).parent_path());
    write_atomically(root.path() / name, text);
  };
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    4000 kB\n");
  CHECK(available_memory(root.path()) == 4000 * 1024);

  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "1000\n");
  write("sys/fs/cgroup/job/memory.current", "700\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n");
  write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
  CHECK(available_memory(root.path()) == 600);
  CHECK(usable_processors(root.path()) == 1);

  write("proc/self/cgroup", "4:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "500\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "300\n");
  write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n");
  CHECK(available_memory(root.path()) == 300);
}

}  // namespace
}  // namespace cudaenv::machine
