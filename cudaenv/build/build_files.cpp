#include "build/build_files.hpp"

#include "build/compile_plan.hpp"
#include "build/packages.hpp"

namespace cudaenv::build {
namespace {

/// When one of a variable's values is a toolkit's folder or its nvcc, the others are further guesses at that.
std::string place_in_toolkit(const std::string& name, const Strings& values, std::string_view makefile,
                             const fs::path& toolkit) {
  const bool leads_to_nvcc =
      contains(makefile, "$(" + name + ")/bin/nvcc") || contains(makefile, "${" + name + "}/bin/nvcc");
  for (const std::string& value : values) {
    std::string moved = with_toolkit(trim(value, "\""), toolkit);
    if (moved.ends_with('/')) moved.pop_back();
    if (moved.starts_with('/') && words(moved).size() == 1) {
      if (moved.ends_with("/nvcc")) moved = (toolkit / "bin/nvcc").string();
      // A PREFIX of /usr has other uses.
      if (leads_to_nvcc && contains(lower(name + value), "cuda")) moved = toolkit.string();
    }
    if (moved == toolkit.string() || moved == (toolkit / "bin/nvcc").string())
      return moved + (value.ends_with('/') ? "/" : "");
  }
  return {};
}

/// `g++` for a `g++-7` that is not here; else empty.
std::string in_place_of_missing_gcc(const std::string& value, const Environment& environment) {
  const std::string name = name_of(value);
  const bool is_gcc = is_one_of(before(name, "-"), {"gcc", "g++"}) && Version::parse(after(name, "-")) &&
                      words(value).size() == 1 && !contains(value, "$");
  return is_gcc && environment.find_program(value).empty() ? std::string(before(name, "-")) : "";
}

}  // namespace

bool turns_cuda_on(std::string_view name) {
  const Strings parts = split(lower(name), '_');
  if (parts.empty() || !is_one_of(parts.back(), {"cuda", "gpu"})) return false;
  // `GGML_CUDA` and `X_USE_CUDA` do; `DISABLE_CUDA`, `STATIC_CUDA` and `X_TEST_GPU` do not.
  return parts.size() == 1 || is_one_of(parts[parts.size() - 2], {"use", "with", "enable", "build", "have"})
             ? !includes(parts, "no")
             : parts.size() == 2 && parts[1] == "cuda" &&
                   !is_one_of(parts[0], {"no", "disable", "without", "skip", "static", "debug", "test",
                                         "clang", "fake", "mock"});
}

Strings cmake_definitions(std::string_view text) {
  Strings definitions;
  const std::string lowered = lower(text);
  for (std::size_t at = lowered.find("option"); at != std::string::npos;
       at = lowered.find("option", at + 1)) {
    const std::string_view call = trim(text.substr(at + 6, 400));
    const std::size_t line = text.rfind('\n', at) + 1;
    if (!call.starts_with('(') || !trim(text.substr(line, at - line)).empty()) continue;
    const Strings name = words(before(call.substr(1), "\""));
    const std::string value = lower(trim(before(after(after(call, "\""), "\""), ")")));
    if (!name.empty() && turns_cuda_on(name[0]) && is_one_of(value, {"", "off", "false", "no", "0"}))
      add_once(definitions, fmt::format("-D{}=ON", name[0]));
  }
  for (const PackageSwitches& package : package_switches()) {
    for (const auto& [name, value] : package.cmake) {
      if (contains(text, name) && !includes(definitions, fmt::format("-D{}=ON", name)))
        definitions.push_back(fmt::format("-D{}={}", name, value));
    }
  }
  return definitions;
}

Strings make_overrides(std::string_view text, const fs::path& toolkit, const Environment& environment) {
  std::map<std::string, Strings> values;
  Strings tested;
  for (const std::string& line : split(replace_all(replace_all(text, "\r", ""), "\\\n", " "), '\n')) {
    const std::string_view statement = before(line, "#");
    // `ifeq ($(BUILD_CUDA),1)` tests a switch that may be assigned nowhere.
    if (const Strings test = words(replace_all(replace_all(statement, "(", " "), ")", " "));
        test.size() >= 4 && test[0] == "ifeq" && test[1] == "$" && trim(statement, " \t)").ends_with('1'))
      tested.push_back(test[2]);
    const Strings names = words(trim(before(statement, "="), " \t:?+"));
    if (line.starts_with('\t') || !contains(statement, "=") ||
        names.size() != (trim(statement).starts_with("export ") ? 2U : 1U))
      continue;
    values[names.back()].emplace_back(trim(after(statement, "=")));
    if (before(statement, "=").ends_with('+')) values[names.back()].emplace_back("+");
  }
  for (const std::string& name : tested) values.try_emplace(name, Strings{"0"});
  // A value on the command line replaces every assignment, so these must all come to the same.
  Strings overrides;
  for (const auto& [name, all] : values) {
    const std::string moved = with_toolkit(all[0], toolkit);
    const auto agrees = [&](const std::string& value) { return with_toolkit(value, toolkit) == moved; };
    if (turns_cuda_on(name) && all[0] == "0") overrides.push_back(name + "=1");
    if (includes(all, "+")) continue;
    if (const std::string place = place_in_toolkit(name, all, text, toolkit); !place.empty()) {
      overrides.push_back(fmt::format("{}={}", name, place));
    } else if (const std::string gcc = in_place_of_missing_gcc(all[0], environment);
               !gcc.empty() && all.size() == 1) {
      overrides.push_back(fmt::format("{}={}", name, gcc));
    } else if (moved != all[0] && std::ranges::all_of(all, agrees) && !contains(moved, "(" + name + ")")) {
      overrides.push_back(fmt::format("{}={}", name, moved));
    }
  }
  return overrides;
}

}  // namespace cudaenv::build
