#pragma once

// Files that the user fetched: a toolkit runfile, or the archives or .deb files of one add-on.

#include "install/source.hpp"

namespace cudaenv::install {

/// Whether an operand is meant as a file, by its spelling alone.
bool names_a_file(const std::string& operand);

/// Hashes the files. An archive's component and version are only guessed until it is unpacked.
/// `cuda` chooses among the builds in one of NVIDIA's local repository packages, and may be empty.
Recipe recipe_of_files(const Strings& files, const Version& cuda, const Environment& environment);

/// Fills the tree, and corrects the recipe from what the files hold. A runfile is run, never as root.
void unpack_local_files(Recipe& recipe, const fs::path& tree, const fs::path& scratch,
                        const InstallContext& context);

}  // namespace cudaenv::install
