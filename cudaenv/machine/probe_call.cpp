#include "machine/probe_call.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace cudaenv::machine {

std::chrono::seconds time_limit_in(const Environment& environment) {
  const std::string& setting = environment.get("CUDAENV_TIMEOUT");
  const long long seconds = setting.empty() ? 15 : parse_number(setting).value_or(0);
  if (seconds < 1 || seconds > 3600)
    throw bad_input(fmt::format("CUDAENV_TIMEOUT is `{}`", setting), "give seconds, from 1 to 3600");
  return std::chrono::seconds(seconds);
}

Answers::Answers(const std::string& output) {
  for (const std::string& line : split(output, '\n')) {
    if (line.starts_with("cudaenv:"))
      values_.emplace(before(line.substr(8), "="), unescape_bytes(after(line, "=")).value_or(""));
  }
}

std::string Answers::text(const std::string& key) const {
  const Strings values = all(key);
  return values.empty() ? "" : values.front();
}

Strings Answers::all(const std::string& key) const {
  Strings found;
  for (auto [value, end] = values_.equal_range(key); value != end; ++value) found.push_back(value->second);
  return found;
}

}  // namespace cudaenv::machine
