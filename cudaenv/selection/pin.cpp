#include "selection/pin.hpp"

#include "base/encoding.hpp"
#include "base/writing.hpp"

namespace cudaenv::selection {
namespace {

constexpr std::size_t largest_pin = 4096;
constexpr const char* pin_advice = "`cudaenv local VERSION` in that folder writes a good one";

}  // namespace

fs::path find_pin(const fs::path& folder) {
  for (fs::path at = folder; !at.empty(); at = at.parent_path()) {
    if (is_present(at / pin_name)) return at / pin_name;
    if (at == "/") break;
  }
  return {};
}

Request parse_pin(std::string_view bytes) {
  if (bytes.size() > largest_pin) throw bad_input("it is larger than 4 KiB", pin_advice);
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) throw bad_input("it holds binary data", pin_advice);
  std::string request;
  for (const std::string& line : split(*text, '\n')) request += fmt::format("{} ", before(line, "#"));
  return parse_request(request);
}

Request read_pin(const fs::path& file) {
  try {
    if (!is_file(file)) throw bad_input("it is not a regular file", pin_advice);
    const std::optional<std::string> bytes = read_file(file, largest_pin + 1);
    if (!bytes) throw bad_input("it cannot be read", "check its permissions");
    return parse_pin(*bytes);
  } catch (const Error& error) {
    // A link may lead to a private file, whose words must not end up in a log.
    if (is_link(file) && is_file(file))
      throw bad_input(fmt::format("{}: it links to a file that is not a pin", file), pin_advice);
    throw bad_input(fmt::format("{}: {}", file, error.what()), error.next_step());
  }
}

void write_pin(const fs::path& file, const Request& request) {
  write_atomically(file, join(request.words(), "\n") + '\n');
}

}  // namespace cudaenv::selection
