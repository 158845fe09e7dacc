#pragma once

#include "base/places.hpp"
#include "doctor/log_reader.hpp"

namespace cudaenv::build {

/// Finds the line at which a build first went wrong, among those that only report that it did.
class FirstError {
 public:
  void read(std::string_view bytes);
  std::string finish();

 private:
  void take_lines();

  doctor::LogLines lines_;
  std::string text_;
  std::string best_;
  int best_rank_ = 0;
  bool continues_ = false;
};

/// A build's output: shown on stderr, kept in a file, and read for its failure. The last 20 logs are kept.
class BuildLog {
 public:
  explicit BuildLog(const Places& places);

  void write(std::string_view bytes);
  const fs::path& path() const { return path_; }

  FirstError first_error;
  doctor::LogReader messages;

 private:
  fs::path path_;
  Descriptor file_;
};

}  // namespace cudaenv::build
