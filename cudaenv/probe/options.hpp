#pragma once

#include <optional>

#include "machine/driver.hpp"
#include "machine/probe_call.hpp"
#include "python/interpreter.hpp"
#include "toolkit/contents.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::probe {

/// An environment to be probed, and what it should give.
struct VerifyOptions {
  Environment environment;
  std::optional<toolkit::Combination> expected;  ///< With nothing, whatever loads is foreign.
  std::optional<python::Python> python;          ///< Its own wheels are foreign, and never a mismatch.
  bool full = false;
  bool starts_driver = false;                  ///< It wakes the GPUs, which can take seconds.
  std::optional<machine::DriverFacts> driver;  ///< When it has been asked already.
  Strings extra_libraries;                     ///< Probed even without `full`.
  bool owns_library_path = true;               ///< False under `--libs none` and `link`.
  std::optional<Account> run_as;
  fs::path temporary = "/tmp";
  fs::path probe_program;  ///< A copy, where `run_as` cannot reach the installed one.

  /// A job in that environment. CUDAENV_TIMEOUT sets the limit in seconds, and `patience` multiplies it.
  Job job(Strings command, int patience = 1) const;
  /// A job for the native probe.
  Job probe(const Strings& arguments, int patience = 1) const;
  Version release() const { return expected ? expected->toolkit.release : Version(); }
};

}  // namespace cudaenv::probe
