#pragma once

// The steps of gather_facts, in their order. Each may read what the earlier ones have filled in.

#include "doctor/facts.hpp"
#include "probe/options.hpp"

namespace cudaenv::doctor {

using probe::VerifyOptions;

void gather_rc_lines(Facts& facts, const fs::path& home);
/// The programs by which a fix may install something, and the version of Python.
void gather_installer(Facts& facts);
void gather_driver(Facts& facts);
void gather_toolkits(Facts& facts, const VerifyOptions& options);
void gather_build(Facts& facts, const Contents& files, const VerifyOptions& options);
void gather_libraries(Facts& facts, const Contents& files);
void gather_distributions(Facts& facts, const std::vector<Framework>& frameworks);
void gather_python(Facts& facts, const std::vector<Framework>& frameworks);
/// What the native files of `facts.packages` would not find.
void gather_package_needs(Facts& facts);
void gather_project(Facts& facts);
/// The toolkits and compilers among which a remedy chooses. It is the dearest step.
void gather_choices(Facts& facts);
/// Looks for libraries in the folders where people leave them.
void gather_stray_copies(Facts& facts, const Strings& names);

/// Of a library, or of a part of one such as cuDNN's.
Version version_of_part(const std::string& name, const fs::path& file);
/// Adds a path to `facts.paths`.
PathFacts& look_at(Facts& facts, const fs::path& path);

/// Empty where the files do not say, or where the framework compiles at run time.
gpucode::GpuCode gpu_code_of(const Framework& framework);

}  // namespace cudaenv::doctor
