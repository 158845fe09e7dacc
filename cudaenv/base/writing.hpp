#pragma once

// Changes to the file system. Each is all or nothing, and throws an Error that names the path.

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "base/account.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace cudaenv::inline base {

/// An Error for the failed system call that set `errno`, such as "cannot write PATH: No space left".
Error system_error(std::string_view action, const fs::path& path);

void make_folders(const fs::path& folder);
/// Makes the folder if it can, and says whether this user can create files in it.
bool can_write_in(const fs::path& folder);
void make_link(const fs::path& target, const fs::path& link);
void rename_path(const fs::path& from, const fs::path& to);
/// Deletes without following links. Nothing there is no error.
void remove_tree(const fs::path& path);
bool write_descriptor(int descriptor, std::string_view bytes);

/// Writes a file in a folder that nobody reads yet.
void write_new_file(const fs::path& path, std::string_view bytes, mode_t mode = 0666);
/// Replaces whatever is at `path` by one rename. An existing file's mode and owner carry over.
void write_atomically(const fs::path& path, std::string_view bytes, mode_t mode_if_new = 0666);
/// Points `link` at `target` by one rename, so the name is never absent.
void replace_link(const fs::path& target, const fs::path& link);
/// Moves `staged` to `folder`. The old contents, if any, end up at `staged`.
void replace_folder(const fs::path& staged, const fs::path& folder);

/// For the object's life, what is created can be read by everyone, whatever the umask was.
class ReadableByAll : boost::noncopyable {
 public:
  ReadableByAll();
  ~ReadableByAll();

 private:
  mode_t earlier_;
};

/// A private folder that is deleted with the object. Root can have it made and deleted by another `owner`,
/// so that nothing which that user puts in it can turn root's rights elsewhere.
class TemporaryFolder : boost::noncopyable {
 public:
  explicit TemporaryFolder(const fs::path& parent, const std::string& prefix = "cudaenv",
                           std::optional<Account> owner = std::nullopt);
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  std::optional<Account> owner_;
};

}  // namespace cudaenv::inline base
