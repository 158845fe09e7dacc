#pragma once

#include <map>
#include <optional>

#include "base/process.hpp"
#include "python/interpreter.hpp"
#include "toolkit/contents.hpp"
#include "toolkit/install.hpp"

namespace cudaenv {

/// An environment to be probed, and what it should give.
struct Trial {
  Environment environment;
  std::optional<Combination> expected;  ///< With nothing, whatever loads is foreign.
  std::optional<Python> python;         ///< Its own wheels are foreign, and never a mismatch.
  bool full = false;
  Strings extra_libraries;        ///< Probed even without `full`.
  bool owns_library_path = true;  ///< False under `--libs none` and `link`.
  std::optional<Account> run_as;
  fs::path temporary = "/tmp";

  /// A job in that environment. CUDAENV_TIMEOUT sets the limit in seconds, and `patience` multiplies it.
  Job job(Strings command, int patience = 1) const;
  /// A job for the native probe.
  Job probe(const Strings& arguments, int patience = 1) const;
  Version release() const { return expected ? expected->toolkit.release : Version(); }
};

/// The `cudaenv:KEY=VALUE` lines that the probe and the compiled check print.
class Answers {
 public:
  explicit Answers(const std::string& output);

  std::string text(const std::string& key) const;
  long long number(const std::string& key) const { return parse_number(text(key)).value_or(0); }
  Strings all(const std::string& key) const;

 private:
  std::multimap<std::string, std::string> values_;
};

}  // namespace cudaenv
