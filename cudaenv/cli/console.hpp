#pragma once

#include <vector>

#include "base/environment.hpp"
#include "base/value.hpp"

namespace cudaenv::cli {

enum class Colour { none, green, yellow, red };

struct Cell {
  std::string text;
  Colour colour = Colour::none;
};
using Row = std::vector<Cell>;

/// All printing. Results go to stdout and everything else to stderr. Text for people passes through
/// `printable`, so nothing from a file or a path reaches the terminal as a control sequence.
class Console {
 public:
  explicit Console(const Environment& environment);

  void print(std::string_view line, Colour colour = Colour::none) const;
  /// Aligned columns. A row's last cell does not widen its column.
  void print_table(const std::vector<Row>& rows, std::string_view indent = "") const;
  /// Adds `"schema": 1`. Always one line, even on the terminal that mpirun gives, so reports stay whole.
  void print_json(const Value& object) const;
  /// Exactly these bytes, for programs to read.
  void write(std::string_view bytes) const;
  /// `cudaenv: LINE` on stderr.
  void warn(std::string_view line) const;

 private:
  std::string painted(const std::string& text, Colour colour) const;

  bool may_colour_;
};

}  // namespace cudaenv::cli
