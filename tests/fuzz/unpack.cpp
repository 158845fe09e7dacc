#include <boost/filesystem.hpp>
#include <cstdlib>

#include "base/writing.hpp"
#include "unpacking.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace cudaenv;
  const TemporaryFolder work(fs::canonical(fs::temp_directory_path()));
  const fs::path folder = work.path() / "unpacked";
  write_new_file(work.path() / "archive", {data, size});
  try {
    downloader::unpack(work.path() / "archive", folder, [](long long /*bytes*/) {});
  } catch (const Error&) {
    make_folders(folder);  // What a refused archive left behind is checked too.
  }
  // Nothing lands beside the folder, no link leads out of it, and nothing is set-user-ID or a device.
  if (list_names(work.path()) != Strings{"archive", "unpacked"}) std::abort();
  boost::system::error_code failure;
  for (fs::recursive_directory_iterator entry(folder), end; !failure && entry != end;
       entry.increment(failure)) {
    const fs::file_status status = entry->symlink_status(failure);
    const fs::path real = real_path(entry->path());
    if (!real.empty() && !is_within(real, folder)) std::abort();
    if (!failure && (fs::is_other(status) || (status.permissions() & fs::set_uid_on_exe) != 0)) std::abort();
  }
  return 0;
}
