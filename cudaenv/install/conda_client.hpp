#pragma once

// The user's micromamba, mamba or conda. It does the solving, with the user's mirrors and cache.

#include "base/process.hpp"
#include "install/source.hpp"

namespace cudaenv {

class CondaClient {
 public:
  /// Throws when there is no client.
  explicit CondaClient(const Workshop& workshop);

  /// The channel's records for a package name.
  std::vector<Value> search(const std::string& name) const;
  /// Every package that these specs lead to. It throws with the solver's own explanation.
  std::vector<Package> solve(const Strings& specs) const;
  /// Makes a prefix of exactly these packages, and checks their hashes.
  void create(const fs::path& prefix, const std::vector<Package>& packages) const;

 private:
  Job job(Strings arguments, const Strings& specs) const;
  Value ask(Job question) const;
  Value cached_record(const Value& link) const;

  const Workshop& workshop_;
  fs::path program_;
  mutable Strings caches_;
};

/// `name==version=build`
std::string spec_of(const Package& package);

/// The gcc major whose libstdc++ this machine has; 0 when that is unknown.
int system_cxx_runtime();

}  // namespace cudaenv
