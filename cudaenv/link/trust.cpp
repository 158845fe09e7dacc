#include "link/trust.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <set>

#include "base/process.hpp"
#include "link/state.hpp"

namespace cudaenv::link {
namespace {

/// It asks getent, since a static program cannot use NSS itself.
bool has_members_in_roots_group() {
  const auto ask = [](const Strings& command) {
    return run({.command = command, .environment = {{"PATH", "/usr/bin:/bin"}}});
  };
  const Outcome group = ask({"getent", "group", "0"});
  const Outcome users = ask({"getent", "passwd"});
  if (!group.succeeded() || !users.succeeded()) return true;
  Strings members = split(trim(group.out.substr(group.out.rfind(':') + 1)), ',');
  for (const std::string& line : split(users.out, '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() > 3 && fields[3] == "0" && fields[2] != "0") members.push_back(fields[0]);
  }
  // Red Hat puts four accounts there that nobody logs in as.
  return std::ranges::any_of(members, [](const std::string& name) {
    return !is_one_of(name, {"root", "sync", "shutdown", "halt", "operator"});
  });
}

class Inspector {
 public:
  explicit Inspector(const fs::path& link) {
    for (const fs::path& step : steps_to(link.parent_path())) exempt_.insert(step.string());
  }

  std::string inspect(const fs::path& path) {
    const Paths steps = steps_to(path);
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
      if (std::string fault =
              fault_of(steps[i], !is_present(steps[i + 1]) ? Role::holds_a_gap : Role::on_the_way);
          !fault.empty())
        return fault;
    }
    const fs::path real = real_path(path);
    return real.empty() ? "" : inspect_tree(real);
  }

 private:
  enum class Role { on_the_way, holds_a_gap, content };

  std::string inspect_tree(const fs::path& real) {
    if (!visited_.insert(real.string()).second) return {};
    std::string fault = fault_of(real, Role::content);
    for (const std::string& name : list_names(real)) {
      if (fault.empty()) fault = is_link(real / name) ? inspect(real / name) : inspect_tree(real / name);
    }
    return fault;
  }

  /// Under an ACL, the group's bits are the most that any of its entries grants. conda-forge's files are all
  /// writable by their group, so a file passes if that is root's and root is alone in it.
  bool group_may_write(const fs::path& path, const struct stat& status) {
    if ((status.st_mode & S_IWGRP) == 0) return false;
    if (status.st_gid != 0 || S_ISDIR(status.st_mode) ||
        ::lgetxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0)
      return true;
    if (!roots_group_is_shared_) roots_group_is_shared_ = has_members_in_roots_group();
    return *roots_group_is_shared_;
  }

  std::string fault_of(const fs::path& path, Role role) {
    struct stat status {};
    if (exempt_.contains(path.string()) || ::lstat(path.c_str(), &status) != 0) return {};
    if (status.st_uid != 0) return fmt::format("{} belongs to user {}", path, status.st_uid);
    if (S_ISLNK(status.st_mode)) return {};
    // In a sticky folder such as /tmp, others can add names but cannot replace root's.
    const bool sticky = role == Role::on_the_way && (status.st_mode & S_ISVTX) != 0;
    if (!sticky && ((status.st_mode & S_IWOTH) != 0 || group_may_write(path, status)))
      return fmt::format("users other than root can write to {}", path);
    const mode_t needed = (role == Role::content ? S_IROTH : 0U) | (S_ISDIR(status.st_mode) ? S_IXOTH : 0U);
    return (status.st_mode & needed) == needed ? "" : fmt::format("other users cannot read {}", path);
  }

  std::set<std::string> exempt_;
  std::set<std::string> visited_;
  std::optional<bool> roots_group_is_shared_;
};

}  // namespace

std::string sharing_obstacle(const Paths& paths, const fs::path& link) {
  Inspector inspector(link);
  for (const fs::path& path : paths) {
    if (std::string fault = inspector.inspect(path); !fault.empty()) return fault;
  }
  return {};
}

}  // namespace cudaenv::link
