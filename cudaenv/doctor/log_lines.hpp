#pragma once

#include <string>
#include <string_view>

namespace cudaenv::doctor {

/// Turns a log's bytes into plain lines: no escape sequences, control bytes, timestamps or rank prefixes.
/// Dropping NULs also makes the ASCII in UTF-16 readable. It holds back at most 16 KiB.
class LogLines {
 public:
  /// Appends to `text` what is complete so far. A lone CR stays, so that LFs still count the lines.
  void clean(std::string_view bytes, std::string& text);
  void finish(std::string& text) { flush(text, '\n'); }

 private:
  enum class Within { text, escape, sequence, string };

  void take(char byte, std::string& text);
  void skip_escape(char byte);
  void flush(std::string& text, char ending);
  std::string_view without_prefixes(std::string_view line);

  std::string line_;
  Within within_ = Within::text;
  bool continues_line_ = false;
  bool last_was_numbered_ = false;
};

}  // namespace cudaenv::doctor
