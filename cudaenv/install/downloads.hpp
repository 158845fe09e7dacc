#pragma once

// Running the downloader, libexec/cudaenv/cudaenv-download.

#include "base/environment.hpp"

namespace cudaenv::install {

/// Holds the task as JSON. Unlike an argument, other users cannot read a mirror's password in it.
inline constexpr const char* download_task_variable = "CUDAENV_DOWNLOAD_TASK";
inline constexpr int exit_no_such_document = 4;
inline constexpr int exit_forbidden = 5;

struct Archive {
  std::string name;
  std::string url;  ///< Empty when the file is at hand.
  fs::path file;
  std::string sha256;  ///< Empty for no check.
  long long size = 0;
  fs::path folder;  ///< Where it is unpacked.
};

struct Document {
  std::optional<std::string> text;  ///< Nothing when the server gave none.
  bool forbidden = false;           ///< It answered 403, as object stores also do for what they lack.
};

/// Throws when the server cannot be reached, or fails.
Document download_text(const std::string& url, const Environment& environment);
std::string hash_file(const fs::path& file, const Environment& environment);
/// Downloads, checks and unpacks them side by side. The downloader shows its progress and its failure.
void unpack_archives(std::vector<Archive> archives, const Environment& environment);

inline std::string without_password(const std::string& url) {
  const std::size_t start = url.find("://");
  const std::size_t at = before(after(url, "://"), "/").rfind('@');
  return at == std::string::npos ? url : url.substr(0, start + 3) + url.substr(start + 4 + at);
}

}  // namespace cudaenv::install
