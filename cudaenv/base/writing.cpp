#include "base/writing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <boost/filesystem/operations.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace cudaenv::inline base {
namespace {

timespec precise_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

/// Process numbers repeat across the hosts that share a home, so the time is part of the name.
fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.tmp-{}-{}", name_of(path), ::getpid(), precise_now().tv_nsec);
}

Descriptor create_file(const fs::path& path, mode_t mode) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
}

void keep_attributes(const fs::path& old_file, int new_file) {
  struct stat old {};
  if (::lstat(old_file.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
  [[maybe_unused]] const int only_root_may = ::fchown(new_file, old.st_uid, old.st_gid);
  ::fchmod(new_file, old.st_mode & 07777U);
}

/// Runs one of Boost's operations, and words its failure as cudaenv's others are.
template <typename Operation>
void attempt(std::string_view action, const fs::path& path, const Operation& operation) {
  try {
    operation();
  } catch (const fs::filesystem_error& error) {
    errno = error.code().value();
    throw system_error(action, path);
  }
}

[[noreturn]] void abandon(const fs::path& temporary, const fs::path& path) {
  const int cause = errno;
  ::unlink(temporary.c_str());
  errno = cause;
  throw system_error("write", path);
}

}  // namespace

Error system_error(std::string_view action, const fs::path& path) {
  const int cause = errno;
  std::string next_step;
  if (cause == ENOSPC || cause == EDQUOT) next_step = "free some space there and try again";
  if (cause == EACCES || cause == EPERM || cause == EROFS) next_step = "check who may change that place";
  return Error(fmt::format("cannot {} {}: {}", action, path, std::strerror(cause)), next_step);
}

void make_folders(const fs::path& folder) {
  if (!folder.empty() && !is_folder(folder))
    attempt("create", folder, [&] { fs::create_directories(folder); });
}

bool can_write_in(const fs::path& folder) {
  try {
    make_folders(folder);
  } catch (const Error&) {
    return false;
  }
  return ::access(folder.c_str(), W_OK | X_OK) == 0;
}

void make_link(const fs::path& target, const fs::path& link) {
  attempt("create", link, [&] { fs::create_symlink(target, link); });
}

void rename_path(const fs::path& from, const fs::path& to) {
  attempt(fmt::format("rename {} to", from), to, [&] { fs::rename(from, to); });
}

void remove_tree(const fs::path& path) {
  boost::system::error_code failure;
  fs::remove_all(path, failure);
  if (failure && is_present(path)) {
    errno = failure.value();
    throw system_error("delete", path);
  }
}

bool write_descriptor(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void write_new_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  const Descriptor file = create_file(path, mode);
  if (!file || !write_descriptor(file.get(), bytes)) throw system_error("write", path);
}

void write_atomically(const fs::path& path, std::string_view bytes, mode_t mode_if_new) {
  const fs::path temporary = temporary_beside(path);
  const Descriptor file = create_file(temporary, mode_if_new);
  if (!file) throw system_error("write", path);
  keep_attributes(path, file.get());
  if (!write_descriptor(file.get(), bytes) || ::fsync(file.get()) != 0) abandon(temporary, path);
  // Hooks compare times, and the kernel's own would be equal for two writes in one tick.
  const std::array<timespec, 2> times{precise_now(), precise_now()};
  ::futimens(file.get(), times.data());
  if (::rename(temporary.c_str(), path.c_str()) != 0) abandon(temporary, path);
}

void replace_link(const fs::path& target, const fs::path& link) {
  const fs::path temporary = temporary_beside(link);
  if (::symlink(target.c_str(), temporary.c_str()) != 0 || ::rename(temporary.c_str(), link.c_str()) != 0) {
    abandon(temporary, link);
  }
}

void replace_folder(const fs::path& staged, const fs::path& folder) {
  if (!is_present(folder)) return rename_path(staged, folder);
  constexpr unsigned rename_exchange = 2;
#ifdef SYS_renameat2
  constexpr long renameat2_call = SYS_renameat2;
#else  // Headers older than Linux 3.15 are only met on x86-64.
  constexpr long renameat2_call = 316;
#endif
  if (::syscall(renameat2_call, AT_FDCWD, staged.c_str(), AT_FDCWD, folder.c_str(), rename_exchange) == 0)
    return;
  // NFS cannot exchange two names, so there the folder is absent between two renames.
  const fs::path aside = temporary_beside(folder);
  rename_path(folder, aside);
  rename_path(staged, folder);
  rename_path(aside, staged);
}

ReadableByAll::ReadableByAll() : earlier_(::umask(022)) { ::umask(earlier_ & 022U); }
ReadableByAll::~ReadableByAll() { ::umask(earlier_); }

TemporaryFolder::TemporaryFolder(const fs::path& parent, const std::string& prefix,
                                 std::optional<Account> owner)
    : owner_(owner) {
  const FileAccessAs access(owner_);
  if (!access.succeeded())
    throw Error(fmt::format("this must run as user {}, which does not exist here", owner->user),
                "run it as an ordinary user");
  std::string pattern = (parent / (prefix + ".XXXXXX")).string();
  if (::mkdtemp(pattern.data()) == nullptr) throw system_error("create a folder in", parent);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  const FileAccessAs access(owner_);
  boost::system::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cudaenv::inline base
