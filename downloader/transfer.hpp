#pragma once

// HTTP through libcurl, which reads the usual proxy variables itself.

#include <functional>

#include "install/downloads.hpp"

namespace cudaenv::downloader {

/// A small document. A host that is silent for that long is given up.
install::Document get_text(const std::string& url, long stall_seconds);

struct Download {
  std::string url;
  fs::path file;  ///< What it already holds is kept, where the server can send the rest.
  long long size = 0;
  long stall_seconds = 0;
  std::function<void(long long bytes)> advanced;  ///< May throw, to stop.
  std::function<void(const std::string& cause)> retrying;
};

/// Brings the file to its full size. It goes on trying for as long as the tries get further.
void download(const Download& wanted);

}  // namespace cudaenv::downloader
