#include "base/account.hpp"

#include <grp.h>
#include <sys/fsuid.h>
#include <unistd.h>

namespace cudaenv::inline base {

std::optional<Account> sudo_caller(const Environment& environment) {
  const auto user = parse_number(environment.get("SUDO_UID"));
  if (!user || *user == 0 || ::geteuid() != 0) return std::nullopt;
  return Account{static_cast<unsigned>(*user),
                 static_cast<unsigned>(parse_number(environment.get("SUDO_GID")).value_or(*user))};
}

FileAccessAs::FileAccessAs(const std::optional<Account>& account) {
  if (!account) return;
  groups_.resize(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
  succeeded_ =
      ::getgroups(static_cast<int>(groups_.size()), groups_.data()) >= 0 && ::setgroups(0, nullptr) == 0;
  earlier_ = {.user = static_cast<unsigned>(::setfsuid(account->user)),
              .group = static_cast<unsigned>(::setfsgid(account->group))};
  // It reports no failure, only the value that held before the call.
  succeeded_ = succeeded_ && static_cast<unsigned>(::setfsuid(account->user)) == account->user;
}

FileAccessAs::~FileAccessAs() {
  if (!earlier_) return;
  const int cause = errno;
  ::setfsuid(earlier_->user);
  ::setfsgid(earlier_->group);
  ::setgroups(groups_.size(), groups_.data());
  errno = cause;
}

}  // namespace cudaenv::inline base
