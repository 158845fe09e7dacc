#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "doctor/log_lines.hpp"
#include "doctor/messages.hpp"

namespace cudaenv::doctor {

/// The first place where a log has a message of one family.
struct LogMatch {
  const MessageFamily* family = nullptr;
  std::uint64_t line = 0;
  std::string text;     ///< The words around it. They may hold any byte above ASCII.
  std::string subject;  ///< Letters, digits and `_.+-` only.
};

/// Finds the known messages in a stream of any bytes, in one pass and in fixed memory.
class LogReader {
 public:
  void read(std::string_view bytes);
  /// The failures before the mere symptoms, and each kind in the log's order.
  std::vector<LogMatch> finish();

 private:
  void scan_to(std::size_t end);
  void try_pattern(const MessageFamily& family, const Pattern& pattern, std::size_t anchor_end);

  LogLines lines_;
  std::string text_;  ///< A window on the cleaned log.
  std::size_t scanned_ = 0;
  std::uint64_t lines_before_ = 0;
  std::uint32_t state_ = 0;
  std::vector<LogMatch> matches_;
  std::vector<bool> seen_ = std::vector<bool>(message_families().size());
};

}  // namespace cudaenv::doctor
