#pragma once

// Stored TOML files, each of which carries a `format` number.

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/toml.hpp"

namespace cudaenv::inline base {

inline constexpr int document_format = 1;

/// Empty when the file does not exist. A damaged file, or one from a newer release, throws, so that no
/// caller goes on to overwrite it. Files that people type may leave `format` out.
toml::table load_document(const fs::path& file, bool typed_by_people = false);
void save_document(const fs::path& file, toml::table document);
Error damaged_document(const fs::path& file, const std::string& cause);

}  // namespace cudaenv::inline base
