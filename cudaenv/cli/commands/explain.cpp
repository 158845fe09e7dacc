#include <unistd.h>

#include <cstring>

#include "cli/finding_output.hpp"

namespace cudaenv::cli {

struct Explain : Command {
  std::string log = "-";
  bool elsewhere = false;

  void add_options(CLI::App& app) {
    app.add_option("LOG", log, "the output of what failed; stdin by default");
    app.add_flag("--elsewhere", elsewhere, "the log is from another machine, so do not examine this one");
    add_shared(app, {gpu_option, python_option, json_flag});
  }

  std::vector<doctor::LogMatch> read_log() const {
    const Descriptor file = open_input(log);
    const auto unreadable = [&] {
      return bad_input(fmt::format("cannot read {}: {}", log, std::strerror(errno)),
                       "give a log file, or pipe one in: `pip install . 2>&1 | cudaenv explain`");
    };
    if (!file) throw unreadable();
    if (::isatty(file.get()) != 0) warn("paste the error, then press Ctrl-D");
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

  void run() const {
    python();  // A bad --python is refused before a long build, not after it.
    const Gpus named = gpus_to_diagnose(*this);
    Findings causes;
    const dialect::Shell shell = dialect::calling_shell(environment);
    if (const std::vector<doctor::LogMatch> matches = read_log(); elsewhere) {
      causes =
          causes_of(matches, {.shell = shell, .gpus = named, .sign_of_elsewhere = "--elsewhere was given"});
    } else if (!matches.empty()) {
      causes = explain(matches, doctor::gather_facts(environment, python(), shell, named));
    }
    if (json) return print_json({{"findings", json_of(causes)}});
    if (causes.empty())
      print(
          "nothing recognised: the log has no CUDA failure that cudaenv knows, so the fault may be in the "
          "program. `cudaenv doctor` checks the set-up");
    std::vector<Row> others;
    for (const Finding& cause : causes) {
      if (cause.severity == Severity::note) {
        others.push_back({{cause.code}, {cause.message}});
        continue;
      }
      if (&cause != &causes.front()) print("");
      print_finding(cause);
    }
    if (others.empty()) return;
    print_bytes("\nLess likely:\n");
    print_table(others, "  ");
  }
};

const CommandInfo explain_command =
    command<Explain>("explain", "Find the CUDA failure in a log, and its likeliest cause on this machine",
                     "cudaenv explain build.log", "pip install . 2>&1 | cudaenv explain");

}  // namespace cudaenv::cli
