#pragma once

// Calling libexec/cudaenv/cudaenv-probe. shims/answer.hpp is the other side.

#include <map>

#include "base/process.hpp"

namespace cudaenv::machine {

/// CUDAENV_TIMEOUT: how long a library may take to load, or a server to answer.
std::chrono::seconds time_limit_in(const Environment& environment);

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

}  // namespace cudaenv::machine
