#pragma once

#include "toolkit/install.hpp"

namespace cudaenv::registry {

using toolkit::Install;

/// The version in `12.4`, `v12.4`, `cuda-12.4`, `cuda12.4` or `cu124`; nothing for any other word.
std::optional<Version> version_spelled(std::string_view word);

/// Letters, digits and `._+-`, up to 100 bytes, starting with a letter or digit. Any script's letters count.
bool is_name_spelling(std::string_view word);
/// Throws bad input for a name that is misspelt, or that would read as a version or a keyword.
void check_name(const std::string& name);

/// `KIND-X.Y[-ENVNAME]`, or `cudnn-X.Y[-cudaN][-ENVNAME]` for an add-on.
std::string default_name(const Install& install);
/// Whether the name is the default one, with or without the number that made it unique.
bool has_default_name(const Install& install);

}  // namespace cudaenv::registry
