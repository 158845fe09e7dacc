#pragma once

// The commands and the evidence that rules share. Every word from outside is quoted.

#include "doctor/facts.hpp"
#include "doctor/finding.hpp"

namespace cudaenv::doctor {

/// Sets a variable in the caller's shell, or with an empty value unsets it.
std::string set_variable(const Facts& facts, const std::string& name, const std::string& value);
/// Takes off a list variable the entries that lead to these folders.
std::string drop_folders(const Facts& facts, const std::string& name, const Paths& folders);
std::string put_first(const Facts& facts, const std::string& name, const fs::path& folder);

/// Switches the caller's shell, with or without the hook.
std::string switch_to(const Facts& facts, const Strings& request);
std::string switch_to(const Facts& facts, const toolkit::Install& toolkit);
/// Installs a release with its compiler. For an old one that takes a file which the user must fetch.
std::string install_toolkit(const Version& release);
/// Switches to the best toolkit that passes, or else installs `release` first.
std::string switch_or_install(const Facts& facts, const registry::Registry::Filter& wanted,
                              const Version& release);
/// Where the fix installs a runfile, adds to the message where that is to be had.
void name_runfile_page(Finding& finding);
/// Gets libraries onto the search path, from an install that has them if there is one.
std::string supply_libraries(const Facts& facts, const Strings& names, const Version& cuda);
std::string pip(const Facts& facts, const Strings& arguments);
/// Installs the framework's build for a CUDA release.
std::string install_build(const Facts& facts, const python::Framework& framework, const Version& release);
/// With `sudo` unless this user may change the folder.
std::string as_owner_of(const fs::path& folder, const Strings& command);

/// The variable's value, and the start-up lines that put `part` into it.
Strings origin_of(const Facts& facts, const std::string& name, const std::string& part = {});
/// The same for a library that the loader found.
Strings origin_of(const Facts& facts, const loader::LibraryHit& hit);
/// `CUDA 12.4 (/usr/local/cuda-12.4)`
std::string describe(const toolkit::Install& toolkit);

}  // namespace cudaenv::doctor
