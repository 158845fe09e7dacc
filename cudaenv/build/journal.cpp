#include "build/journal.hpp"

#include <fcntl.h>

#include "base/writing.hpp"

// Each record is a letter, its text and a NUL, since a path may hold any other byte.

namespace cudaenv::build {

void add_to_journal(const fs::path& folder, const Journal& entry) {
  std::string records = entry.ran_nvcc ? std::string("n") + '\0' : "";
  for (const std::string& change : entry.changes) records += 'c' + change + '\0';
  for (const fs::path& output : entry.outputs) records += 'o' + output.string() + '\0';
  const Descriptor file(
      ::open((folder / "journal").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (file) write_descriptor(file.get(), records);
}

Journal read_journal(const fs::path& folder) {
  Journal journal;
  for (const std::string& record : split(read_or_empty(folder / "journal", std::size_t{64} << 20U), '\0')) {
    if (record.starts_with('c')) add_once(journal.changes, record.substr(1));
    if (record.starts_with('o')) journal.outputs.emplace_back(record.substr(1));
    journal.ran_nvcc = journal.ran_nvcc || record == "n";
  }
  return journal;
}

}  // namespace cudaenv::build
