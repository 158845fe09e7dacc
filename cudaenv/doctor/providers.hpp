#pragma once

// Who provides a library, a header or a name, and in which releases: the catalogue, providers.toml and
// api_names.toml.

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaenv::doctor {

/// One of NVIDIA's that no switch brings unasked, such as TensorRT.
struct Product {
  std::string title;
  Strings starts;
  std::string wheel;
};
/// By the name of a library or a header; else null.
const Product* product_owning(std::string_view file_name);

/// The toolkit's libraries, the add-ons' and the other products'; not the driver's.
bool is_gpu_library(std::string_view name);
bool is_driver_library(std::string_view name);

/// The releases that have something. Either end may be empty.
struct Span {
  Version from;
  Version until;  ///< The first without it.

  bool empty() const { return from.empty() && until.empty(); }
  bool holds(const Version& release) const { return release >= from && (until.empty() || release < until); }
  /// For a name that was removed, `from` is only the oldest release that is known to have it.
  bool is_sure_of(const Version& release) const { return !empty() && (until.empty() || release >= from); }
};
/// Of a header, a library or an identifier; empty when nothing is known of it.
Span span_of(const std::string& name);
/// Whether `cudaenv build` gets a compiler call past the lack of it.
bool is_cured_by_build(const std::string& name);
/// As globs, the names of providers.toml that some release has removed, or else those that one has added.
Strings names_with_span(bool were_removed);

/// The CUDA whose library has this soname: X.Y, or the major where several releases share it. May be empty.
Version release_with_soname(const std::string& soname);
/// Whether a whole toolkit of that release has the library, or for an add-on's can be paired with it.
bool release_has_library(const Version& release, const std::string& name);
/// The catalogue's component for a library or a part of one, such as `cublas` for libcublasLt; or empty.
std::string component_of_library(std::string_view name);

}  // namespace cudaenv::doctor
