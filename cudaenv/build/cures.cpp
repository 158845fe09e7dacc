#include "build/cures.hpp"

#include <fnmatch.h>

#include "base/embedded.hpp"
#include "base/toml.hpp"

namespace cudaenv::build {
namespace {

std::vector<Cure> read_cures() {
  const toml::table table = parse_toml(embedded_file("cudaenv/build/cures.toml"));
  std::vector<Cure> cures;
  for (const TomlNode row : items_of(table["cure"])) {
    cures.push_back({texts_of(row["errors"]), words(text_of(row["undefined"])), words(text_of(row["flags"])),
                     words(text_of(row["drops"])), row["standard"].value_or(0), row["features"].value_or(0),
                     text_of(row["change"])});
  }
  return cures;
}

/// The name that an error of nvcc's, gcc's or clang's calls undeclared; or empty.
std::string_view undeclared_in(std::string_view line) {
  for (const char* phrase :
       {"\"std\" has no member \"", "undeclared identifier \"", "unknown type name \"", "named \""}) {
    if (contains(line, phrase)) return before(after(line, phrase), "\"");
  }
  for (const char* phrase :
       {"\" is undefined", "\" was not declared", "\" has not been declared",
        "\" in namespace \"std\" does not name", "\" is not a member of \"std", "\" does not name"}) {
    const std::string_view start = before(line, phrase);
    if (start != line) return start.substr(start.find_last_of("\":") + 1);
  }
  return {};
}

}  // namespace

std::vector<const Cure*> cures_for(std::string_view output) {
  static const std::vector<Cure> cures = read_cures();
  std::vector<const Cure*> found;
  for (std::string line : split(output, '\n')) {
    if (!contains(line, "error") && !contains(line, "cannot find -l") && !contains(line, "nvcc fatal"))
      continue;
    for (const char* quote : {"‘", "’", "'"}) line = replace_all(line, quote, "\"");
    const auto fits = [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), line.c_str(), 0) == 0;
    };
    for (const Cure& cure : cures) {
      if (includes(cure.undefined, undeclared_in(line)) || std::ranges::any_of(cure.errors, fits))
        add_once(found, &cure);
    }
  }
  return found;
}

bool raise_standard(Strings& arguments, int standard) {
  bool raised = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string& word = arguments[i];
    const bool follows_option = i > 0 && is_one_of(arguments[i - 1], {"-std", "--std"});
    const std::size_t at = word.find("++", follows_option ? 0 : word.find("-std="));
    if (at == std::string::npos) continue;
    const std::string named = word.substr(at + 2, 2);
    long long year = parse_number(named).value_or(99);
    if (is_one_of(named, {"98", "0x"})) year = 11;
    if (named == "1y") year = 14;
    if (year >= standard) continue;
    word.replace(at + 2, 2, std::to_string(standard));
    raised = true;
  }
  return raised;
}

std::vector<std::pair<std::string, std::string_view>> cure_headers() {
  const auto file = [](const char* name) {
    return embedded_file(fmt::format("cudaenv/build/headers/{}", name));
  };
  return {{"THC/THC.h", file("thc.h")},
          {"THC/THCGeneral.h", file("thc.h")},
          {"TH/TH.h", file("thc.h")},
          {"cccl_2_names.h", file("cccl_2_names.h")},
          {"cuda_12_calls.h", file("cuda_12_calls.h")},
          {"cuda_profiler_api.h", file("profiler.h")},
          {"native_architectures.h", file("native_architectures.h")},
          {"thrust_algorithms.h", file("thrust_algorithms.h")},
          {"torch_checks.h", file("torch_checks.h")},
          {"torch_dispatch_by_type.h", file("torch_dispatch_by_type.h")}};
}

}  // namespace cudaenv::build
