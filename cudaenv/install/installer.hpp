#pragma once

#include "install/requests.hpp"
#include "registry/registry.hpp"

namespace cudaenv::install {

/// Whoever asked for the install. Remarks along the way go to the context's `say`.
struct Caller {
  /// Throws unless the licences of the steps are accepted. Nothing has been downloaded yet.
  std::function<void(const std::vector<Step>& steps)> get_consent;
  std::function<std::vector<registry::Merged>(const std::vector<Install>& found)> record;
  std::function<void(const std::string& result)> report;
  bool tells_next_step = true;  ///< How to switch to what was installed.
};

/// Installs what the words name: a request, add-ons for the current toolkit, or files; and `gcc` with any
/// of them. With no words, it is what the project pins. Returns the toolkit and add-ons as registered.
std::vector<Install> install_named(const Strings& words, const InstallOptions& options,
                                   const InstallContext& context, const Caller& caller);

}  // namespace cudaenv::install
