#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cudaenv::cli {

class Context;

struct Option {
  std::string name;   ///< Without the dashes.
  std::string value;  ///< Empty for a flag; `a|b|c` for a choice; otherwise a placeholder.
  std::string help;
};

struct Arguments {
  std::map<std::string, std::string, std::less<>> options;
  Strings operands;
  Strings command;  ///< What follows `--`, for a command that runs another.

  bool has(std::string_view option) const { return options.contains(option); }
  std::string get(std::string_view option) const { return has(option) ? options.find(option)->second : ""; }
};

/// What the shell offers for an operand.
enum class Completes { nothing, requests, names, shells, tools, files, folders };

/// One row of the command table. Parsing, `--help`, completion and the manual's test all read it.
struct Command {
  std::string name;
  Strings aliases;
  std::string operands;  ///< As in the usage line.
  std::string summary;
  std::vector<Option> options;
  Completes completes = Completes::nothing;
  std::size_t fewest_operands = 0;
  std::size_t most_operands = 0;
  bool runs_a_command = false;
  int (*run)(Context&, const Arguments&) = nullptr;
};

inline constexpr std::size_t any_number = SIZE_MAX;

inline Option json_option() { return {"json", "", "print one JSON object"}; }
inline Option libs_option() { return {"libs", "auto|toolkit|none", "what goes first on LD_LIBRARY_PATH"}; }
inline Option python_option() {
  return {"python", "PATH", "this interpreter or environment, not the first python3 on PATH"};
}
inline Option gpu_option() {
  return {"gpu", "GPU,...", "the GPUs that the work is for, such as 8.6 or a100"};
}
inline Option site_option() { return {"site", "", "for everyone: the state under CUDAENV_SITE"}; }

}  // namespace cudaenv::cli
