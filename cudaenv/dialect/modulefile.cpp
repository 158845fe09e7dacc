#include "dialect/modulefile.hpp"

#include "base/error.hpp"

namespace cudaenv::dialect {
namespace {

std::string lua_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      quoted += fmt::format("\\{}", std::to_string(1000 + c).substr(1));
    } else {
      quoted += c == '"' || c == '\\' ? fmt::format("\\{}", c) : fmt::format("{}", c);
    }
  }
  return quoted + '"';
}

std::string tcl_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      quoted += fmt::format("\\{}{}{}", c / 64, c / 8 % 8, c % 8);
    } else {
      quoted += contains("\"\\$[]{}", {&c, 1}) ? fmt::format("\\{}", c) : fmt::format("{}", c);
    }
  }
  return quoted + '"';
}

}  // namespace

std::string render_lmod(const Exports& exports, const std::string& description) {
  std::string code =
      fmt::format("-- {}\nwhatis({})\nfamily(\"cuda\")\n", modulefile_mark, lua_text(description));
  for (const auto& [name, value] : exports.values)
    code += fmt::format("setenv({}, {})\n", lua_text(name), lua_text(value));
  for (const auto& [name, entries] : exports.prepends) {
    const std::string separator(1, list_separator(name));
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
    const char separator = list_separator(name);
    code += fmt::format("prepend-path {}{} {}\n", separator == ':' ? "" : "--delim \" \" ", name,
                        tcl_text(join(entries, {&separator, 1})));
  }
  return code;
}

}  // namespace cudaenv::dialect
