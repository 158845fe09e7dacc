#pragma once

#include "base/places.hpp"
#include "doctor/providers.hpp"
#include "python/torch_limits.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::doctor {

using toolkit::Install;

struct VersionedFile {
  fs::path path;
  Version version;
};

/// The files of a toolkit that has nvcc, and of the C library.
struct BuildFiles {
  Strings missing_core;  ///< Without these nvcc compiles nothing.
  Strings missing_math_headers;
  bool has_cudnn_header = false;
  bool has_usual_layout = true;  ///< Builds find the header and the library under its home.
  VersionedFile runtime_header;
  fs::path host_config;
  fs::path math_header;
  std::optional<compat::GlibcBreak> glibc_break;  ///< One that the math header has not been patched for.
};

/// An install on this machine, with what a fix may take from it.
struct KnownInstall : Install {
  Strings libraries;  ///< The names of NVIDIA's.
  Strings names;      ///< Of the symbols, identifiers and headers that a log names, those that it has.
  fs::path ptxas;
  bool has_libdevice = false;
  fs::path stubs;  ///< The folder with the driver's stubs for linking.
  BuildFiles build_files;
  python::TorchLimits torch_limits;
  bool is_to_come = false;  ///< It stands for what `cudaenv install` would make of its release.

  /// By its name, or by its stem when the name has no version.
  bool has_library(const std::string& library) const;
};
using ToolkitFilter = std::function<bool(const KnownInstall&)>;

/// Registered or not, best first, under the names that `use` takes. It stores nothing.
std::vector<KnownInstall> find_installs(const Environment& environment);
/// Whether its libraries define a symbol or a symbol version. `library` narrows the search.
bool has_symbol(const Install& install, const std::string& symbol, const std::string& library);

/// Finds the installs when it is first asked.
class KnownInstalls {
 public:
  explicit KnownInstalls(Environment environment) : environment_(std::move(environment)) {}

  std::vector<const Install*> with_library(const std::string& name) const;
  std::vector<const Install*> with_symbol(const std::string& symbol, const std::string& library) const;

 private:
  std::vector<const Install*> matching(const ToolkitFilter& wanted) const;

  Environment environment_;
  mutable std::optional<std::vector<KnownInstall>> installs_;
};
Strings names_of(const std::vector<const Install*>& installs);

/// The user's places, marked so that a Registry never writes to them.
Places read_only_places(const Environment& environment);
/// Whether a folder has the bitcode that XLA needs, where XLA looks for it.
bool holds_libdevice(const fs::path& root);

}  // namespace cudaenv::doctor
