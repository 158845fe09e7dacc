#include "cli/commands.hpp"
#include "testing.hpp"

namespace cudaenv::cli {
namespace {

/// Parses, and runs nothing.
std::string usage_error(const Strings& line) {
  return error_of([&] { parse_command_line({}, line); });
}

/// The words that a shell would give to cudaenv in an example, but for their quoting.
Strings words_in(std::string_view example) {
  const std::string_view call = example.substr(example.rfind("cudaenv "));
  Strings line = words(call.substr(0, call.find_first_of(")|>")));
  line.erase(line.begin());
  // Some paths must exist.
  std::ranges::replace_if(
      line,
      [](const std::string& word) {
        return starts_with_any(word, {"/", "~"});
      },
      ".");
  return line;
}

}  // namespace

TEST_CASE("every listed command has examples of itself, which the parser accepts") {
  for (const auto& [heading, commands] : commands_by_task()) {
    for (const CommandInfo& info : commands) {
      INFO(std::string(info.names));
      CHECK((info.examples[0] == nullptr) == (*heading == '\0'));
      for (const char* example : info.examples) {
        if (example == nullptr) continue;
        CHECK(words_in(example).at(0) == before(info.names, ","));
        CHECK(usage_error(words_in(example)) == "");
      }
    }
  }
}

TEST_CASE("options may repeat, and stand anywhere before `--`") {
  for (const char* line : {"use -", "ls --json --json", "env 12.4 --libs=none --libs toolkit", "why list",
                           "doctor --gpu 8.6 --gpu a100", "diff a -- -b", "use 12.4 --",
                           "exec --libs none 12.4 -- make --bogus --", "env --format xml --help"}) {
    INFO(std::string(line));
    CHECK(usage_error(words(line)) == "");
  }
}

TEST_CASE("bad usage names the cause and the next step") {
  const auto refuses = [](const Strings& line, std::string_view cause) {
    const std::string error = usage_error(line);
    INFO(error);
    CHECK(contains(error, cause));
    CHECK(contains(error, "; "));
  };
  refuses({"12.4"}, "`cudaenv use 12.4`");
  refuses({"lsit"}, "did you mean `list`");
  refuses({"list", "--bogus"}, "`--bogus`");
  refuses({"list", "--from", "conda"}, "--remote");
  refuses({"install", "--yes=no"}, "--yes");
  refuses({"remove"}, "NAME");
  refuses({"which", "a", "[b]"}, "`[b]`");
  refuses({"clean", "++"}, "`++`");
  refuses({"scan", "[.,.]"}, "[.,.]");
  refuses({"use", "--unset", "12.4"}, "--unset");
  refuses({"use", "--libs", "0"}, "toolkit");
  refuses({"current", "--python", ""}, "--python");
  refuses({"exec", "12.4", "make", "--help"}, "must follow `--`");
  refuses({"exec", "12.4", "--"}, "must follow `--`");
}

}  // namespace cudaenv::cli
