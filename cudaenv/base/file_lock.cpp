#include "base/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>

#include "base/process_table.hpp"
#include "base/writing.hpp"

namespace cudaenv::inline base {
namespace {

using Clock = std::chrono::steady_clock;

/// The same for processes that see one another's numbers.
const std::string& process_space() {
  static const std::string space = digest(fmt::format(
      "{}{}", read_or_empty("/proc/sys/kernel/random/boot_id", 64), link_target("/proc/self/ns/pid")));
  return space;
}

/// `SPACE-PID-START`. Without /proc there is no start time, and nobody can tell that the holder lives.
std::string name_of_this_process() {
  const std::optional<ProcessStatus> status = status_of_process(::getpid());
  if (status) return fmt::format("{}-{}-{}", process_space(), ::getpid(), status->started);
  return fmt::format("unknown-{}-{}", ::getpid(), std::random_device()());
}

/// Nothing for a holder on another host or in another container.
std::optional<bool> is_alive(const std::string& holder) {
  const Strings fields = split(holder, '-');
  if (fields.size() != 3 || fields[0] != process_space()) return std::nullopt;
  const auto process = static_cast<pid_t>(parse_number(fields[1]).value_or(0));
  if (const std::optional<ProcessStatus> status = status_of_process(process))
    return !status->has_ended && status->started == fields[2];
  return ::kill(process, 0) == 0 || errno == EPERM;  // /proc may hide other users' processes.
}

/// Opening it makes an NFS client ask the server, not its cache.
std::int64_t last_sign_of_life(const fs::path& claim) {
  const Descriptor opened(::open(claim.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return modified_at(claim);
}

// A timer touches every claim that this process holds, whatever else it is doing. 0 is a free slot.
std::array<volatile std::sig_atomic_t, 8> touched_claims;

void touch_claims(int /*signal*/) {
  const int saved = errno;
  for (const int entry : touched_claims) {
    if (entry != 0) ::futimens(entry - 1, nullptr);
  }
  errno = saved;
}

void set_touching(const Descriptor& claim, bool touched) {
  const int entry = claim.get() + 1;
  if (auto* slot = std::find(touched_claims.begin(), touched_claims.end(), touched ? 0 : entry);
      slot != touched_claims.end())
    *slot = touched ? entry : 0;
  struct sigaction action {};
  action.sa_handler = touch_claims;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGALRM, &action, nullptr);
  const bool holds_any =
      std::count(touched_claims.begin(), touched_claims.end(), 0) != std::ssize(touched_claims);
  const timeval period{holds_any ? 1 : 0, 0};
  const itimerval timer{period, period};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
}

/// Tells for how long a value has stayed the same, by this host's clock alone.
template <typename Item>
class Unchanged {
 public:
  Clock::duration duration(const Item& now) {
    if (std::exchange(last_, now) != now) since_ = Clock::now();
    return Clock::now() - since_;
  }

 private:
  Item last_{};
  Clock::time_point since_ = Clock::now();
};

}  // namespace

FileLock::FileLock(const fs::path& path, const LockPatience& patience)
    : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660)),
      claim_(fs::path(fmt::format("{}.held", path)) / name_of_this_process()) {
  if (!file_) throw system_error("write", path);
  const fs::path held = claim_.parent_path();
  const Clock::time_point started = Clock::now();
  Unchanged<std::string> holding;
  Unchanged<std::pair<std::string, std::int64_t>> silence;
  std::function<void()> tell = patience.on_waiting;
  std::minstd_rand jitter(static_cast<unsigned>(::getpid()));
  for (useconds_t pause = 500;; pause = std::min(pause * 2, 200'000U)) {
    const bool may_claim = try_flock();
    std::string holder = join(list_names(held), " ");
    if (may_claim && !holder.empty()) {
      const bool is_silent = silence.duration({holder, last_sign_of_life(held / holder)}) > patience.silence;
      if (!is_alive(holder).value_or(!is_silent) && ::rmdir((held / holder).c_str()) == 0) holder.clear();
    }
    if (may_claim && holder.empty() && try_claim()) return;
    if (holding.duration(holder) > patience.per_holder) {
      throw Error(
          fmt::format("another cudaenv has held {} for {} seconds", path, patience.per_holder.count()),
          fmt::format("let it finish or stop it, then try again; if none is running, delete {}", held));
    }
    if (tell && Clock::now() - started > std::chrono::seconds(1)) std::exchange(tell, nullptr)();
    ::usleep(pause / 2 + static_cast<useconds_t>(jitter()) % (pause / 2));
  }
}

FileLock::~FileLock() {
  if (!claimed_) return;
  set_touching(claimed_, false);
  ::rmdir(claim_.c_str());
  ::rmdir(claim_.parent_path().c_str());
}

/// False only while another process has it. Earlier releases know no other lock.
bool FileLock::try_flock() {
  has_flock_ = ::flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
  return has_flock_ || (errno != EWOULDBLOCK && errno != EINTR);
}

bool FileLock::try_claim() {
  const fs::path held = claim_.parent_path();
  const fs::path offer = fmt::format("{}-{}", held, name_of(claim_));
  const fs::path entry = offer / name_of(claim_);
  const bool renamed = ::mkdir(offer.c_str(), 0777) == 0 && ::mkdir(entry.c_str(), 0777) == 0 &&
                       ::rename(offer.c_str(), held.c_str()) == 0;
  const int cause = errno;
  if (!renamed) {
    ::rmdir(entry.c_str());
    ::rmdir(offer.c_str());
  }
  // Over NFS a rename that was sent twice reports a failure, so the result is what counts.
  claimed_ = Descriptor(::open(claim_.c_str(), O_RDONLY | O_CLOEXEC));
  if (claimed_) set_touching(claimed_, true);
  if (claimed_ || renamed || includes(std::array{ENOTEMPTY, EEXIST, ESTALE, EBUSY}, cause))
    return static_cast<bool>(claimed_);
  // `uninstall` and `clean` must work on a full disk.
  if (has_flock_ && (cause == ENOSPC || cause == EDQUOT)) return true;
  errno = cause;
  throw system_error("lock", held);
}

}  // namespace cudaenv::inline base
