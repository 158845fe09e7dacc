#include "base/document.hpp"

#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv::inline base {

Error damaged_document(const fs::path& file, const std::string& cause) {
  return Error(fmt::format("{} is damaged ({}) and was left as it is", file, cause),
               "mend it, or move it away to start afresh");
}

toml::table load_document(const fs::path& file, bool typed_by_people) {
  constexpr std::size_t size_limit = std::size_t{8} << 20U;
  if (!is_present(file)) return {};
  if (!is_file(file)) throw damaged_document(file, "not a regular file");
  std::optional<std::string> text = read_file(file, size_limit + 1);
  if (!text) throw system_error("read", file);
  if (text->size() > size_limit) throw damaged_document(file, "larger than 8 MiB");
  if (typed_by_people || !is_utf8(*text)) text = decode_text(*text);
  if (!text) throw damaged_document(file, "not text");

  toml::table document;
  try {
    document = parse_toml(*text);
  } catch (const Error& error) {
    throw damaged_document(file, error.what());
  }
  const int format = document["format"].value_or(0);
  if (format > document_format) {
    throw Error(fmt::format("{} has format {}, from a newer cudaenv, and was left as it is", file, format),
                "upgrade cudaenv, or set CUDAENV_ROOT to another folder", Error::Kind::newer_format);
  }
  if (format < 1 && !(typed_by_people && !document.contains("format"))) {
    throw damaged_document(file, "no format number");
  }
  return document;
}

void save_document(const fs::path& file, toml::table document) {
  document.insert_or_assign("format", document_format);
  make_folders(file.parent_path());
  write_atomically(file, toml_text(document));
}

}  // namespace cudaenv::inline base
