#include "dialect/file_formats.hpp"

#include "base/error.hpp"
#include "dialect/shell.hpp"

namespace cudaenv::dialect {
namespace {

/// In double quotes, with a backslash before each `special` character and a number for each control one.
std::string double_quoted(std::string_view text, std::string_view special, std::string_view number) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (is_control(c) || contains(special, {&c, 1})) quoted += '\\';
    quoted += is_control(c) ? fmt::format(fmt::runtime(number), int{c}) : std::string{c};
  }
  return quoted + '"';
}

std::string lua_text(std::string_view text) { return double_quoted(text, "\"\\", "{:03d}"); }
std::string tcl_text(std::string_view text) { return double_quoted(text, "\"\\$[]{}", "{:03o}"); }

}  // namespace

std::string render_lmod(const Exports& exports, const std::string& description) {
  std::string code =
      fmt::format("-- {}\nwhatis({})\nfamily(\"cuda\")\n", modulefile_mark, lua_text(description));
  for (const auto& [name, value] : exports.values)
    code += fmt::format("setenv({}, {})\n", lua_text(name), lua_text(value));
  for (const auto& [name, entries] : exports.prepends) {
    const std::string separator{list_separator(name)};
    code += fmt::format("prepend_path({}, {}, {})\n", lua_text(name), lua_text(join(entries, separator)),
                        lua_text(separator));
  }
  return code;
}

std::string render_tcl(const Exports& exports, const std::string& description) {
  std::string code = fmt::format("#%Module1.0\n# {}\nmodule-whatis {}\nconflict cuda\n", modulefile_mark,
                                 tcl_text(description));
  for (const auto& [name, value] : exports.values)
    code += fmt::format("setenv {} {}\n", name, tcl_text(value));
  for (const auto& [name, entries] : exports.prepends) {
    const std::string separator{list_separator(name)};
    code += fmt::format("prepend-path {}{} {}\n", separator == ":" ? "" : "--delim \" \" ", name,
                        tcl_text(join(entries, separator)));
  }
  return code;
}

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
