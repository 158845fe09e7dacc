#include "dialect/modulefile.hpp"

#include "base/error.hpp"

namespace cudaenv {
namespace {

std::string lua_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      quoted += cat('\\', std::to_string(1000 + c).substr(1));
    } else {
      quoted += c == '"' || c == '\\' ? cat('\\', c) : cat(c);
    }
  }
  return quoted + '"';
}

std::string tcl_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (is_control(c)) {
      quoted += cat('\\', c / 64, c / 8 % 8, c % 8);
    } else {
      quoted += contains("\"\\$[]{}", {&c, 1}) ? cat('\\', c) : cat(c);
    }
  }
  return quoted + '"';
}

}  // namespace

std::string render_lmod(const Exports& exports, const std::string& description) {
  std::string code = cat("-- ", modulefile_mark, "\nwhatis(", lua_text(description), ")\nfamily(\"cuda\")\n");
  for (const auto& [name, value] : exports.values)
    code += cat("setenv(", lua_text(name), ", ", lua_text(value), ")\n");
  for (const auto& [name, entries] : exports.prepends) {
    const std::string separator(1, list_separator(name));
    code += cat("prepend_path(", lua_text(name), ", ", lua_text(join(entries, separator)), ", ",
                lua_text(separator), ")\n");
  }
  return code;
}

std::string render_tcl(const Exports& exports, const std::string& description) {
  std::string code =
      cat("#%Module1.0\n# ", modulefile_mark, "\nmodule-whatis ", tcl_text(description), "\nconflict cuda\n");
  for (const auto& [name, value] : exports.values) code += cat("setenv ", name, ' ', tcl_text(value), '\n');
  for (const auto& [name, entries] : exports.prepends) {
    const char separator = list_separator(name);
    code += cat("prepend-path ", separator == ':' ? "" : "--delim \" \" ", name, ' ',
                tcl_text(join(entries, {&separator, 1})), '\n');
  }
  return code;
}

}  // namespace cudaenv
