#include "base/places.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/writing.hpp"

namespace cudaenv::inline base {
namespace {

fs::path folder_named_by(const Environment& environment, std::string_view name) {
  const std::string& value = environment.get(name);
  return value.empty() ? fs::path() : absolute_path(value);
}

fs::path stand_in_root(const Places& places) {
  return places.temporary / fmt::format("cudaenv-{}", ::geteuid());
}

/// Anyone can create names under /tmp, and libraries are loaded from this folder.
bool is_private(const fs::path& folder) {
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & 022U) == 0;
}

const utsname& system_names() {
  static const utsname names = [] {
    utsname found{};
    ::uname(&found);
    return found;
  }();
  return names;
}

}  // namespace

Places Places::from(const Environment& environment) {
  Places places{.home = folder_named_by(environment, "HOME"),
                .root = folder_named_by(environment, "CUDAENV_ROOT"),
                .site = folder_named_by(environment, "CUDAENV_SITE"),
                .temporary = folder_named_by(environment, "TMPDIR")};
  if (places.root.empty() && environment.get("XDG_DATA_HOME").starts_with('/')) {
    places.root = folder_named_by(environment, "XDG_DATA_HOME") / "cudaenv";
  }
  if (places.root.empty() && !places.home.empty()) places.root = places.home / ".local/share/cudaenv";
  if (places.site.empty()) places.site = "/etc/cudaenv";
  if (!is_plain_path(places.temporary) || !is_folder(places.temporary)) places.temporary = "/tmp";
  if (sudo_caller(environment) && !places.root.empty()) {
    struct stat status {};
    fs::path existing = places.root;
    while (::stat(existing.c_str(), &status) != 0 && existing.has_parent_path())
      existing = existing.parent_path();
    places.borrowed = status.st_uid != 0;
  }
  return places;
}

const fs::path& Places::required_root() const {
  if (root.empty())
    throw Error("HOME is not set, so there is no place for cudaenv's state", "set HOME or CUDAENV_ROOT");
  if (borrowed)
    throw Error(fmt::format("under sudo this would leave root's files in {}", root),
                "run it without sudo, or give --site");
  return root;
}

fs::path Places::cache(const std::string& name) const {
  if (is_plain_path(root) && !borrowed && can_write_in(root / name)) return root / name;
  const fs::path stand_in = stand_in_root(*this);
  if (::mkdir(stand_in.c_str(), 0700) != 0 && errno != EEXIST) throw system_error("create", stand_in);
  if (!is_private(stand_in)) {
    throw Error(fmt::format("{} is not private to you", stand_in),
                "set TMPDIR or CUDAENV_ROOT to a folder of your own");
  }
  make_folders(stand_in / name);
  return stand_in / name;
}

Paths Places::caches(const std::string& name) const {
  Paths folders;
  if (is_plain_path(root)) folders.push_back(root / name);
  if (is_private(stand_in_root(*this))) folders.push_back(stand_in_root(*this) / name);
  return folders;
}

std::string Places::show(const fs::path& path) const {
  if (home == "/" || !is_within(path, home)) return path.string();
  return '~' + path.string().substr(home.string().size());
}

bool is_plain_path(const fs::path& path) {
  const std::string& text = path.string();
  return text.starts_with('/') && text.find_first_of(":;$\"`\\") == std::string::npos &&
         std::ranges::none_of(text, is_control);
}

fs::path this_program() {
  // Set by the kernel, except when the program was started through the loader.
  const fs::path running = link_target("/proc/self/exe");
  return name_of(running).starts_with("ld-") ? real_path(program_invocation_name) : running;
}

fs::path helper_program(const std::string& name) {
  fs::path helper = this_program().parent_path().parent_path() / "libexec/cudaenv" / name;
  if (!is_program(helper)) throw Error(fmt::format("{} is missing", helper), "install cudaenv again");
  return helper;
}

const std::string& host_name() {
  static const std::string name = system_names().nodename;
  return name;
}

const std::string& host_processor() {
  static const std::string processor = system_names().machine;
  return processor;
}

}  // namespace cudaenv::inline base
