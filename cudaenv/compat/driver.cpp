#include "compat/driver.hpp"

#include "base/files.hpp"
#include "compat/version.hpp"

namespace cudaenv {

std::string driver_version_in(std::string_view text) {
  for (const std::string& word : words(before(text, "\n"))) {
    if (Version::parse(word).value_or(Version()).size() >= 2) return word;
  }
  return {};
}

std::string kernel_driver_version() {
  if (is_file("/etc/nv_tegra_release")) return {};
  const std::string version = driver_version_in(read_or_empty("/sys/module/nvidia/version", 4096));
  return version.empty() ? driver_version_in(read_or_empty("/proc/driver/nvidia/version", 4096)) : version;
}

}  // namespace cudaenv
