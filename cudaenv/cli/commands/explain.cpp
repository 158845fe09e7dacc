#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/writing.hpp"
#include "cli/calling_shell.hpp"
#include "cli/commands.hpp"
#include "cli/context.hpp"
#include "cli/finding_output.hpp"
#include "doctor/diagnosis.hpp"

namespace cudaenv::cli {
namespace {

constexpr const char* usage = "give a log file, or pipe one in: `pip install . 2>&1 | cudaenv explain`";

std::vector<doctor::LogMatch> read_log(const Context& context, const std::string& name) {
  // Any kind of file will do, since `<(make 2>&1)` is a pipe.
  const Descriptor file(name == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(name.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC));
  const auto unreadable = [&] {
    return bad_input(fmt::format("cannot read {}: {}", name, std::strerror(errno)), usage);
  };
  if (!file) throw unreadable();
  if (::isatty(file.get()) != 0) context.console.warn("paste the error, then press Ctrl-D");
  doctor::LogReader reader;
  std::string chunk(65536, '\0');
  for (bool is_first = true;; is_first = false) {
    const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
    if (count == 0) return reader.finish();
    if (count < 0 && errno != EINTR) throw unreadable();
    const std::string_view bytes(chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (is_first && starts_with_any(bytes, {"\x1f\x8b", "\3757zXZ", "PK\3\4", "\x28\xb5\x2f\xfd"}))
      throw bad_input("that log is compressed",
                      "unpack it on the way, as in `zcat build.log.gz | cudaenv explain`");
    reader.read(bytes);
  }
}

int run_explain(Context& context, const Arguments& arguments) {
  context.python(arguments);  // A bad --python is refused before a long build, not after it.
  const compat::Gpus gpus = gpus_to_diagnose(context, arguments);
  const std::vector<doctor::LogMatch> matches =
      read_log(context, arguments.operands.empty() ? "-" : arguments.operands[0]);
  doctor::Findings causes;
  if (!matches.empty())
    causes = doctor::explain(matches, doctor::gather_facts(context.environment, context.python(arguments),
                                                           calling_shell(context.environment), gpus));
  const Console& console = context.console;
  if (arguments.has("json")) {
    console.print_json(Value::table({{"findings", json_of(causes)}}));
    return exit_done;
  }
  if (causes.empty()) console.print("nothing recognised: the log has no CUDA failure that cudaenv knows");
  std::vector<Row> others;
  for (const doctor::Finding& cause : causes) {
    if (cause.severity == doctor::Severity::note) {
      others.push_back({{cause.code}, {cause.message}});
      continue;
    }
    if (&cause != &causes.front()) console.print("");
    print_finding(console, cause);
  }
  if (!others.empty()) {
    console.print("");
    console.print("Less likely, and not seen on this machine:");
    console.print_table(others, "  ");
  }
  return exit_done;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .operands = "[LOG]",
          .summary = "Find the CUDA failure in a log or on stdin, and its likeliest cause on this machine",
          .options = {gpu_option(), python_option(), json_option()},
          .completes = Completes::files,
          .most_operands = 1,
          .run = run_explain};
}

}  // namespace cudaenv::cli
