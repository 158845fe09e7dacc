#pragma once

#include "base/places.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::doctor {

using toolkit::Install;

/// An install on this machine, with what a fix may take from it.
struct KnownInstall : Install {
  Strings libraries;  ///< The names of NVIDIA's.
  Strings symbols;    ///< Of those that a log names, the ones that it defines.
  fs::path ptxas;
  bool has_libdevice = false;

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
/// The CUDA whose library has this soname: X.Y, or the major where several releases share it. May be empty.
Version release_with_soname(const std::string& soname);
/// The catalogue's component for a library or a part of one, such as `cublas` for libcublasLt; or empty.
std::string component_of_library(std::string_view name);

}  // namespace cudaenv::doctor
