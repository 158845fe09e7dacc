# Writes OUTPUT, a C++ file that defines embedded_file() for FILES, which are relative to SOURCE.
set(code "#include <stdexcept>\n#include <string>\n\n#include \"base/embedded.hpp\"\n\n")
string(APPEND code "std::string_view cudaenv::base::embedded_file(std::string_view path) {\n")
foreach(file IN LISTS FILES)
  file(READ "${SOURCE}/${file}" text)
  string(APPEND code "  if (path == \"${file}\") return R\"embedded(${text})embedded\";\n")
endforeach()
string(APPEND code "  throw std::logic_error(\"not embedded: \" + std::string(path));\n}\n")
file(WRITE "${OUTPUT}" "${code}")
