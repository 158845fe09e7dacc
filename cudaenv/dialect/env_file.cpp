#include "dialect/env_file.hpp"

#include "base/error.hpp"
#include "dialect/shell.hpp"

namespace cudaenv {

std::string render_dotenv(const Change& change) {
  std::string lines;
  for (const auto& [name, new_value] : change) {
    const std::string value = new_value.value_or("");
    if (value.find_first_of("'\\") != std::string::npos || contains(value, "${") ||
        std::ranges::any_of(value, is_control)) {
      throw bad_input(cat("a dotenv file cannot hold ", name,
                          ", which has an apostrophe, a backslash, `${` or a control character"),
                      "use `--format json`, or `cudaenv exec`");
    }
    lines += cat(name, '=', value.empty() ? "" : quote_if_needed(value), '\n');
  }
  return lines;
}

std::string render_github(const Change& change) {
  std::string lines;
  for (const auto& [name, new_value] : change) {
    const std::string value = new_value.value_or("");
    if (value.find_first_of("\r\n") == std::string::npos) {
      lines += cat(name, '=', value, '\n');
      continue;
    }
    std::string delimiter = "CUDAENV_END";
    while (contains(value, delimiter)) delimiter += '_';
    lines += cat(name, "<<", delimiter, '\n', value, '\n', delimiter, '\n');
  }
  return lines;
}

}  // namespace cudaenv
