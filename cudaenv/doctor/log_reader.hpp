#pragma once

#include "doctor/pattern_index.hpp"

namespace cudaenv::doctor {

/// The first place where a log has a message of one family.
struct LogMatch {
  const MessageFamily* family = nullptr;
  std::uint64_t line = 0;
  std::string text;     ///< The words around it. They may hold any byte above ASCII.
  std::string subject;  ///< Letters, digits and `_.+-` only.
  Strings folders;      ///< The home folders and Pythons' package folders that the lines around it name.
  std::uint64_t first_line = 0;  ///< Of its message, which several families may fit.
  std::string named_root;        ///< A toolkit's folder that it or the lines around it name.
  bool is_near_cmake = false;
  bool is_remark = false;  ///< CMake only reported it, and went on.

  /// The subject as the loader or the linker asks for it.
  std::string library() const;
  /// The subject as a source includes it, with the rest of its path if it is a folder.
  std::string header() const;
  /// The add-on that the subject is, or is a file of; else empty.
  std::string addon() const;
  bool is_about_header() const;
  bool is_about_nvml() const { return contains(subject, "nvidia-ml"); }
};

/// Turns a log's bytes into plain lines: no escape sequences, control bytes, timestamps or rank prefixes.
/// The system's commonest complaints are put into English. It holds back at most 16 KiB.
class LogLines {
 public:
  /// Appends to `text` what is complete so far. A lone CR stays, so that LFs still count the lines.
  void clean(std::string_view bytes, std::string& text);
  void finish(std::string& text) { flush(line_, '\n', text); }
  /// How many LFs it has appended.
  std::uint64_t count() const { return count_; }

 private:
  enum class Within { text, escape, sequence, string };

  void take(char byte, std::string& text);
  void skip_escape(char byte);
  void flush(std::string_view line, char ending, std::string& text);
  std::string_view without_prefixes(std::string_view line);

  std::string mark_;  ///< The first two bytes.
  std::string line_;
  std::uint64_t count_ = 0;
  Within within_ = Within::text;
  bool continues_line_ = false;
  bool last_was_numbered_ = false;
};

/// Finds the known messages in a stream of any bytes, in one pass and in fixed memory.
class LogReader {
 public:
  void read(std::string_view bytes);
  /// The failures before the mere symptoms, and each kind in the log's order.
  std::vector<LogMatch> finish();

 private:
  void scan_to(std::size_t end);
  void try_pattern(const PatternIndex::Candidate& candidate);
  void read_last_words();

  LogLines lines_;
  std::string bytes_;   ///< Cleaned in whole windows, so that the text does not depend on how they arrive.
  std::string text_;    ///< A window on the cleaned log.
  std::string passed_;  ///< What the window last left behind.
  std::size_t scanned_ = 0;
  std::uint64_t lines_before_ = 0;
  FamilySet unmatched_ = FamilySet().set();
  std::vector<LogMatch> matches_;
};

}  // namespace cudaenv::doctor
