#include "compat/runfiles.hpp"

#include <array>

#include "base/places.hpp"

namespace cudaenv::compat {
namespace {

struct Row {
  std::string_view version;
  std::string_view driver;  ///< The one inside the file, which is part of its name.
  std::string_view page;    ///< Where that does not follow from the version.
};

// Not in limits.toml, since every switch to a toolkit with no compiler reads it. The names are those in
// Spack's cuda package.
constexpr auto rows = std::to_array<Row>({
    {"8.0.61", "375.26", "cuda-80-ga2-download-archive"},
    {"9.0.176", "384.81", "cuda-90-download-archive"},
    {"9.1.85", "387.26", "cuda-91-download-archive-new"},
    {"9.2.148", "396.37", "cuda-92-download-archive"},
    {"10.0.130", "410.48", "cuda-10.0-download-archive"},
    {"10.1.243", "418.87.00", "cuda-10.1-download-archive-update2"},
    {"10.2.89", "440.33.01", "cuda-10.2-download-archive"},
    {"11.0.3", "450.51.06", "cuda-11.0-update1-download-archive"},
    {"11.1.0", "455.23.05", "cuda-11.1.0-download-archive"},
    {"11.1.1", "455.32.00", "cuda-11.1.1-download-archive"},
    {"11.2.0", "460.27.04", "cuda-11.2.0-download-archive"},
    {"11.2.1", "460.32.03", "cuda-11.2.1-download-archive"},
    {"11.2.2", "460.32.03", "cuda-11.2.2-download-archive"},
    {"11.3.0", "465.19.01"},
    {"11.3.1", "465.19.01"},
    {"11.4.0", "470.42.01"},
    {"11.4.1", "470.57.02"},
    {"11.4.2", "470.57.02"},
    {"11.4.3", "470.82.01"},
    {"11.4.4", "470.82.01"},
    {"11.5.0", "495.29.05"},
    {"11.5.1", "495.29.05"},
    {"11.5.2", "495.29.05"},
    {"11.6.0", "510.39.01"},
    {"11.6.1", "510.47.03"},
    {"11.6.2", "510.47.03"},
    {"11.7.0", "515.43.04"},
    {"11.7.1", "515.65.01"},
    {"11.8.0", "520.61.05"},
    {"12.0.0", "525.60.13"},
    {"12.0.1", "525.85.12"},
    {"12.1.0", "530.30.02"},
    {"12.1.1", "530.30.02"},
    {"12.2.0", "535.54.03"},
    {"12.2.1", "535.86.10"},
    {"12.2.2", "535.104.05"},
    {"12.3.0", "545.23.06"},
    {"12.3.1", "545.23.08"},
    {"12.3.2", "545.23.08"},
    {"12.4.0", "550.54.14"},
    {"12.4.1", "550.54.15"},
    {"12.5.0", "555.42.02"},
    {"12.5.1", "555.42.06"},
    {"12.6.0", "560.28.03"},
    {"12.6.1", "560.35.03"},
    {"12.6.2", "560.35.03"},
    {"12.6.3", "560.35.05"},
    {"12.8.0", "570.86.10"},
    {"12.8.1", "570.124.06"},
    {"12.9.0", "575.51.03"},
    {"12.9.1", "575.57.08"},
    {"13.0.0", "580.65.06"},
    {"13.0.1", "580.82.07"},
    {"13.0.2", "580.95.05"},
    {"13.1.0", "590.44.01"},
    {"13.1.1", "590.48.01"},
    {"13.1.2", "590.48.01"},
    {"13.2.0", "595.45.04"},
    {"13.2.1", "595.58.03"},
    {"13.3.0", "610.43.02"},
    {"13.4.1", ""},
    {"13.5.0", ""},
});

}  // namespace

bool needs_runfile(const Version& version) {
  return version.size() >= 2 ? version < Version{11, 4} : !version.empty() && version[0] < 11;
}

Runfile Runfile::of(const Version& version) {
  constexpr std::string_view site = "https://developer.nvidia.com/";
  const Row* found = nullptr;
  for (const Row& row : rows) {
    const Version listed = Version::leading(row.version);
    if (listed.starts_with(version.release())) found = &row;
    if (listed == version) break;
  }
  const bool is_arm = host_processor() == "aarch64";
  if (found == nullptr || (is_arm && version[0] < 11))
    return {.page = fmt::format("{}cuda-toolkit-archive", site)};
  return {.name = fmt::format("cuda_{}{}{}{}", found->version, found->driver.empty() ? "" : "_",
                              found->driver, is_arm ? "_linux_sbsa.run" : "_linux.run"),
          .page = found->page.empty()
                      ? fmt::format("{}cuda-{}-download-archive", site, replace_all(found->version, ".", "-"))
                      : fmt::format("{}{}", site, found->page)};
}

std::string Runfile::install_command() const {
  return "cudaenv install ./" + (name.empty() ? "RUNFILE" : name);
}

std::string Runfile::advice() const {
  return fmt::format("download {} from {} and run `{}`",
                     name.empty() ? "its runfile, if there is one," : name, page, install_command());
}

std::string how_to_get_nvcc(const Version& version) {
  return needs_runfile(version) ? "for nvcc, " + Runfile::of(version).advice()
                                : fmt::format("`cudaenv install {}` gets nvcc", version);
}

}  // namespace cudaenv::compat
