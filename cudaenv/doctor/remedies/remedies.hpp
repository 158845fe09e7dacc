#pragma once

// Remedies, chosen against the facts. Like the rules, they are pure functions.

#include "doctor/facts.hpp"
#include "doctor/remedy.hpp"

namespace cudaenv::doctor {

// variables.cpp

/// Replaces entries of a variable, or with empty text drops them, here and in the user's start-up files.
Remedy replace_entries(const Facts& facts, const std::string& name,
                       const std::map<std::string, std::string>& replacements);
/// The same for its whole value.
Remedy replace_value(const Facts& facts, const std::string& name, const std::string& value);
/// Moves a misspelt variable's value to the right name.
Remedy rename_variable(const Facts& facts, const std::string& name, const std::string& meant);
/// Takes off LD_LIBRARY_PATH the entries that lead to these folders.
Remedy drop_folders(const Facts& facts, const Paths& folders);
Remedy put_first(const Facts& facts, const std::string& name, const fs::path& folder);
/// At the end of LD_LIBRARY_PATH, where they hide nothing that is on it.
Remedy add_library_folders(const Facts& facts, const Paths& folders);
/// What an entry was meant to be, without the brackets of a tutorial's placeholder and with `~` expanded.
std::string as_meant(const Facts& facts, const std::string& entry);

// toolkits.cpp

struct ToolkitWish {
  ToolkitFilter suits = [](const KnownInstall&) { return true; };
  Version release;       ///< The one to prefer, or a major.
  bool compiles = true;  ///< It must be able to build, for the framework if there is one.
  Strings libraries;     ///< That it must give the loader, by an add-on if need be.
  Strings addons;  ///< Words of a request, such as `cudnn=9.10`, which are installed unless they are there.
  bool wants_gcc = false;
  bool wants_full_profile = false;
  bool must_change = false;  ///< Where the shell is switched to the best one already, there is no remedy.
};
/// Whether the usual profile of `cudaenv install` leaves that library or header out.
bool takes_full_profile(const std::string& name);
/// Switches to the best toolkit that does no harm, or else installs one first. Each is tried by
/// `switched_to`.
Remedy get_toolkit(const Facts& facts, const ToolkitWish& wish);
/// To that one, if that does no harm.
Remedy switch_to(const Facts& facts, const Install& toolkit, bool wants_gcc = false);
/// Where PATH has no nvcc, to a toolkit with one that is here already; else empty, with no obstacle.
Remedy switch_to_any_nvcc(const Facts& facts);
/// Installs the release that a pin or a default asks for and this machine lacks, if that does no harm.
Remedy meet_choice(const Facts& facts);
/// Installs an add-on afresh for the toolkit in use.
Remedy install_addon(const Facts& facts, const std::string& addon);
/// Gets libraries onto the search path, from an install that has them if there is one.
Remedy supply_libraries(const Facts& facts, const Strings& names, const Version& cuda);

/// The release to get a library for, where its name does not tell: the framework's. May be empty.
Version cuda_for_library(const Facts& facts, const std::string& name);
/// Names in XLA_FLAGS a toolkit of that major which has libdevice, if there is one.
Remedy point_xla_at_libdevice(const Facts& facts, const Version& cuda);

/// The best toolkit on this machine that passes and that runs here, or null.
const KnownInstall* best_toolkit(const Facts& facts, const ToolkitFilter& wanted);
/// Whether the driver and every target GPU can run what that release builds.
bool runs_here(const Facts& facts, const Version& release);

// trial.cpp

/// What `cudaenv install` would make of a release.
KnownInstall toolkit_to_come(const Facts& facts, const Version& release);
/// The facts as a switch would leave them. `supplied` are libraries that its add-ons bring.
Facts switched_to(const Facts& facts, const KnownInstall& toolkit, const Strings& supplied = {});

// packages.cpp

/// By the installer that this Python has. The arguments are pip's.
Remedy pip(const Facts& facts, const Strings& arguments);
/// Installs a build of the framework that exists, and that the driver and the GPUs run. One for a CUDA up
/// to `preferred` comes first.
Remedy install_build(const Facts& facts, const Framework& framework, const Version& preferred = {});
/// Installs the same release again; empty where the default index may not have that very build.
Remedy reinstall(const Facts& facts, const Distribution& package);
/// Leaves only `kept` of several that share files. Nothing goes before its replacement has been fetched.
Remedy keep_only(const Facts& facts, const std::string& kept, const Strings& dropped);
/// Gets the release of a prebuilt package that goes with the installed framework.
Remedy match_companion(const Facts& facts, const Distribution& package, const Framework& framework);
/// Builds a package again from its source, if it is known to have one.
Remedy rebuild(const Facts& facts, const Distribution& package);
/// The requirements for NVIDIA's wheels that a package declares and that are not installed.
Strings wheels_lacked_by(const Facts& facts, const Distribution& package);
/// The one version of the framework that a package takes; else empty.
std::string framework_pin(const Distribution& package, const Framework& framework);
/// A newer one, into a conda environment.
Remedy install_libstdcxx(const Facts& facts);
/// By the system's package manager, whose names for it differ.
Remedy install_system_package(const Facts& facts, const std::string& debian, const std::string& fedora);
/// With `sudo` unless this user may change the folder.
Remedy as_owner_of(const Facts& facts, const fs::path& folder, Strings command);

}  // namespace cudaenv::doctor
