#include "registry/names.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::registry {
namespace {

bool is_word_character(char c) {
  return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80;
}
bool is_name_character(char c) { return is_word_character(c) || contains("._+-", {&c, 1}); }

std::string environment_name(const Install& install) {
  fs::path folder = install.root;
  if (install.layout == toolkit::Layout::wheels && name_of(folder).ends_with("-packages")) {
    folder = folder.parent_path().parent_path().parent_path();
  }
  if (is_one_of(name_of(folder), {".venv", "venv", ".env", "env"})) folder = folder.parent_path();
  std::string name = name_of(folder).substr(0, 60);
  while (!is_utf8(name)) name.pop_back();
  if (printable(name) != name)
    std::erase_if(name, [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
  std::ranges::replace_if(
      name, [](char c) { return !is_name_character(c); }, '_');
  return std::string(trim(name, "._-"));
}

}  // namespace

std::optional<Version> version_spelled(std::string_view word) {
  const std::string spelled = lower(word);
  std::string_view rest = spelled;
  if (rest.starts_with("cu") && parse_number(rest.substr(2))) {
    rest.remove_prefix(2);  // cu12, cu124, cu92
    const std::size_t major_digits = rest[0] == '1' || rest.size() > 2 ? 2 : 1;
    if (rest.size() <= major_digits) return Version::parse(rest);
    return Version::parse(fmt::format("{}.{}", rest.substr(0, major_digits), rest.substr(major_digits)));
  }
  for (const std::string_view prefix : {"cuda-", "cuda_", "cuda", "cu", "v"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  if (rest.ends_with(".x")) rest.remove_suffix(2);
  return Version::parse(rest);
}

bool is_name_spelling(std::string_view word) {
  return !word.empty() && word.size() <= 100 && is_word_character(word[0]) &&
         std::ranges::all_of(word, is_name_character) && printable(word) == word;
}

void check_name(const std::string& name) {
  if (!is_name_spelling(name)) {
    throw bad_input(fmt::format("`{}` cannot be a name", name),
                    "use up to 100 letters, digits and `._+-`, starting with a letter");
  }
  if (version_spelled(name) || toolkit::is_addon(lower(name)) ||
      is_one_of(lower(name), {"latest", "auto", "system", "none", "cuda", "gcc"})) {
    throw bad_input(fmt::format("`{}` would read as a version or a keyword", name),
                    fmt::format("choose another name, such as `my-{}`", name));
  }
}

std::string default_name(const Install& install) {
  std::string name = fmt::format("{}-{}", to_string(install.kind), install.release);
  if (!install.is_toolkit()) {
    const auto& [component, version] = *install.components.begin();
    name = fmt::format("{}-{}", component, version.release());
    const auto built_for = install.built_for.find(component);
    if (built_for != install.built_for.end()) name += fmt::format("-cuda{}", built_for->second[0]);
  }
  const bool in_environment =
      install.layout == toolkit::Layout::conda || install.layout == toolkit::Layout::wheels;
  const std::string environment = in_environment ? environment_name(install) : "";
  return environment.empty() ? name : fmt::format("{}-{}", name, environment);
}

bool has_default_name(const Install& install) {
  if (install.components.empty()) return false;
  const std::string usual = default_name(install);
  return install.name == usual ||
         (install.name.starts_with(usual + '-') && parse_number(install.name.substr(usual.size() + 1)));
}

}  // namespace cudaenv::registry
