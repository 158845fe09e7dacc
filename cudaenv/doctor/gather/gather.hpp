#pragma once

// The steps of gather_facts, in their order. Each may read what the earlier ones have filled in.

#include "doctor/facts.hpp"
#include "probe/options.hpp"

namespace cudaenv::doctor {

using probe::VerifyOptions;

void gather_rc_lines(Facts& facts, const fs::path& home);
void gather_driver(Facts& facts);
void gather_toolkits(Facts& facts, const VerifyOptions& options);
void gather_build(Facts& facts, const Contents& files);
void gather_libraries(Facts& facts, const Contents& files);
void gather_python(Facts& facts);

/// Of a library, or of a part of one such as cuDNN's.
Version version_of_part(const std::string& name, const fs::path& file);
/// Adds a path to `facts.paths`.
PathFacts& look_at(Facts& facts, const fs::path& path);

/// Empty where the files do not say, or where the framework compiles at run time.
gpucode::GpuCode gpu_code_of(const Framework& framework);

}  // namespace cudaenv::doctor
