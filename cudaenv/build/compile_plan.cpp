#include "build/compile_plan.hpp"

#include "base/json.hpp"

namespace cudaenv::build {

std::string CompilePlan::text() const {
  Strings names;
  for (const Architecture& target : targets) names.push_back("sm_" + target.string());
  return json_text({{"format", 1},
                    {"release", release.string()},
                    {"targets", names},
                    {"guessed", targets_are_guessed ? 1 : 0},
                    {"standard", cxx_standard},
                    {"toolkit", toolkit.string()},
                    {"headers", extra_headers.string()}});
}

CompilePlan CompilePlan::from(std::string_view text) {
  const ParsedJson stored = parse_json(text);
  CompilePlan plan{.release = Version::leading(text_in(stored, "release")),
                   .targets_are_guessed = number_in(stored, "guessed") != 0,
                   .cxx_standard = static_cast<int>(number_in(stored, "standard")),
                   .toolkit = text_in(stored, "toolkit"),
                   .extra_headers = text_in(stored, "headers")};
  for (const std::string& name : texts_in(stored, "targets")) {
    if (const auto target = compat::architecture_named(name)) plan.targets.push_back(*target);
  }
  return plan;
}

std::string with_toolkit(std::string_view text, const fs::path& toolkit) {
  constexpr std::string_view usual = "/usr/local/cuda";
  std::string result;
  for (std::size_t at = text.find(usual); at != std::string_view::npos; at = text.find(usual)) {
    std::size_t end = at + usual.size();
    if (text.substr(end).starts_with('-'))
      end = std::min(text.find_first_not_of("-.0123456789", end), text.size());
    const std::string_view start = text.substr(0, at);
    const bool begins_path = start.empty() || contains(" \t=,:\"'", start.substr(at - 1)) ||
                             start.ends_with("-I") || start.ends_with("-L") || start.ends_with("-isystem");
    const bool is_whole = end == text.size() || contains("/ \t,:\"'", text.substr(end, 1));
    result +=
        begins_path && is_whole ? fmt::format("{}{}", start, toolkit) : std::string(text.substr(0, end));
    text.remove_prefix(end);
  }
  return result += text;
}

}  // namespace cudaenv::build
