#pragma once

#include "build/proof.hpp"
#include "build/steps.hpp"

namespace cudaenv::build {

struct Result {
  std::string failure;  ///< How the command ended, unless it succeeded. Then there is no proof.
  std::string first_error;
  fs::path log;
  Strings changes;
  Proof proof;  ///< After a failure, its findings are the log's causes.
};

/// Runs the steps with their output on stderr, and proves what they made.
Result run_build(const Plan& plan, const Home& home, Environment environment, const Steps& steps,
                 const std::function<void(const std::string& line)>& say);

}  // namespace cudaenv::build
