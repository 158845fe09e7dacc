#include "cli/console.hpp"

#include <unistd.h>

#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv::cli {

Console::Console(const Environment& environment)
    : may_colour_(environment.get("NO_COLOR").empty() && environment.get("TERM") != "dumb") {}

std::string Console::painted(const std::string& text, Colour colour) const {
  if (colour == Colour::none || !may_colour_ || ::isatty(STDOUT_FILENO) == 0) return text;
  const char* code = colour == Colour::green ? "32" : "33";
  return fmt::format("\x1b[{}m{}\x1b[0m", colour == Colour::red ? "31" : code, text);
}

void Console::print(std::string_view line, Colour colour) const {
  write(painted(printable(line), colour) + '\n');
}

void Console::print_table(const std::vector<Row>& rows, std::string_view indent) const {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(printable(row[i].text)));
  }
  std::string table;
  for (const Row& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = printable(row[i].text);
      line += painted(text, row[i].colour);
      if (i + 1 < row.size() && widths[i] > 0) line.append(widths[i] + 2 - display_width(text), ' ');
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  write(table);
}

void Console::print_json(const Value& object) const {
  Value versioned = Value::table({{"schema", 1}});
  for (const auto& [key, value] : object.entries()) versioned.set(key, value);
  write(to_json(versioned, false) + '\n');
}

void Console::write(std::string_view bytes) const {
  if (!write_descriptor(STDOUT_FILENO, bytes)) throw system_error("write to", "standard output");
}

void Console::warn(std::string_view line) const {
  write_descriptor(STDERR_FILENO, fmt::format("cudaenv: {}\n", printable(line)));
}

}  // namespace cudaenv::cli
