#include "build/memory_turn.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "base/process_table.hpp"
#include "base/writing.hpp"
#include "machine/resources.hpp"

namespace cudaenv::build {
namespace {

constexpr std::chrono::milliseconds look_interval{100};

/// The names are `TIME PROCESS BYTES`, so they sort by age. Those of killed calls are left out.
Strings live_claims(const fs::path& claims) {
  Strings names = list_names(claims);
  std::erase_if(names, [](const std::string& name) {
    const auto status =
        status_of_process(static_cast<pid_t>(parse_number(before(after(name, " "), " ")).value_or(0)));
    return !status || status->has_ended;
  });
  return names;
}

void touch(const fs::path& file) {
  const Descriptor made(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

}  // namespace

void MemoryTurn::prepare(const fs::path& folder) {
  for (const char* name : {"claims", "needs"}) make_folders(folder / name);
  write_new_file(folder / "budget", std::to_string(machine::available_memory()));
}

void MemoryTurn::record_need(const fs::path& folder, long long bytes) {
  touch(folder / "needs" / fmt::format("{:020}", bytes));
}

MemoryTurn::MemoryTurn(const fs::path& folder, long long guess, bool alone) {
  // Whoever holds the lock is next, so a large call is not passed by small ones for ever.
  const Descriptor queue = open_regular(folder / "budget");
  ::flock(queue.get(), LOCK_EX);
  budget_ = parse_number(read_or_empty(folder / "budget")).value_or(0);
  long long need = 0;
  for (;; waited_ = true, std::this_thread::sleep_for(look_interval)) {
    const Strings needs = list_names(folder / "needs");
    need = alone ? budget_ : std::max(guess, needs.empty() ? 0 : parse_number(needs.back()).value_or(0));
    const Strings claims = live_claims(folder / "claims");
    if (claims.empty()) break;
    long long claimed = 0;
    for (const std::string& name : claims)
      claimed += parse_number(name.substr(name.rfind(' ') + 1)).value_or(0);
    if (!alone && claimed + need <= budget_ && need <= machine::available_memory()) break;
  }
  next_look_ = std::chrono::steady_clock::now() + look_interval;
  claim_ = folder / "claims" /
           fmt::format("{:020} {} {}", next_look_.time_since_epoch().count(), ::getpid(), need);
  touch(claim_);
}

MemoryTurn::~MemoryTurn() { ::unlink(claim_.c_str()); }

bool MemoryTurn::should_give_way() {
  if (std::chrono::steady_clock::now() < next_look_) return false;
  next_look_ = std::chrono::steady_clock::now() + look_interval;
  const Strings claims = live_claims(claim_.parent_path());
  return claims.size() > 1 && claims.back() == name_of(claim_) &&
         machine::available_memory() < std::min(budget_ / 10, 1LL << 30U);
}

}  // namespace cudaenv::build
