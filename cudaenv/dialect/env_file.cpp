#include "dialect/env_file.hpp"

#include "base/error.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::dialect {

std::string render_dotenv(const Change& change) {
  std::string lines;
  for (const auto& [name, new_value] : change) {
    const std::string value = new_value.value_or("");
    if (value.find_first_of("'\\") != std::string::npos || contains(value, "${") ||
        std::ranges::any_of(value, is_control)) {
      throw bad_input(fmt::format("a dotenv file cannot hold {}, which has an apostrophe, a backslash, `${{` "
                                  "or a control character",
                                  name),
                      "use `--format json`, or `cudaenv exec`");
    }
    lines += fmt::format("{}={}\n", name, value.empty() ? "" : quote_if_needed(value));
  }
  return lines;
}

std::string render_github(const Change& change) {
  std::string lines;
  for (const auto& [name, new_value] : change) {
    const std::string value = new_value.value_or("");
    if (value.find_first_of("\r\n") == std::string::npos) {
      lines += fmt::format("{}={}\n", name, value);
      continue;
    }
    std::string delimiter = "CUDAENV_END";
    while (contains(value, delimiter)) delimiter += '_';
    lines += fmt::format("{}<<{}\n{}\n{}\n", name, delimiter, value, delimiter);
  }
  return lines;
}

}  // namespace cudaenv::dialect
