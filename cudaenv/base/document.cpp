#include "base/document.hpp"

#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv {

Error damaged_document(const fs::path& file, const std::string& cause) {
  return Error(cat(file, " is damaged (", cause, ") and was left as it is"),
               "mend it, or move it away to start afresh");
}

Value load_document(const fs::path& file, bool typed_by_people) {
  constexpr std::size_t size_limit = std::size_t{8} << 20U;
  if (!is_present(file)) return {};
  if (!is_file(file)) throw damaged_document(file, "not a regular file");
  std::optional<std::string> text = read_file(file, size_limit + 1);
  if (!text) throw system_error("read", file);
  if (text->size() > size_limit) throw damaged_document(file, "larger than 8 MiB");
  if (typed_by_people || !is_utf8(*text)) text = decode_text(*text);
  if (!text) throw damaged_document(file, "not text");

  Value document;
  try {
    document = parse_toml(*text);
  } catch (const Error& error) {
    throw damaged_document(file, error.what());
  }
  const Value& format = document["format"];
  if (format.number() > document_format) {
    throw Error(cat(file, " has format ", format.number(), ", from a newer cudaenv, and was left as it is"),
                "upgrade cudaenv, or set CUDAENV_ROOT to another folder");
  }
  if (format.number() < 1 && !(typed_by_people && format.is_null())) {
    throw damaged_document(file, "no format number");
  }
  return document;
}

void save_document(const fs::path& file, Value document) {
  document.set("format", document_format);
  make_folders(file.parent_path());
  write_atomically(file, to_toml(document));
}

}  // namespace cudaenv
