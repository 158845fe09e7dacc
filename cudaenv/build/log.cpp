#include "build/log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/writing.hpp"

namespace cudaenv::build {
namespace {

constexpr std::size_t logs_kept = 20;

/// 3 for a tool's own complaint, 2 for an exception, 1 for any other error.
int rank_of(const std::string& line) {
  const auto fits = [&](std::initializer_list<const char*> patterns) {
    return std::ranges::any_of(patterns,
                               [&](const char* pattern) { return ::fnmatch(pattern, line.c_str(), 0) == 0; });
  };
  if (!contains(line, "rror") && !contains(line, "RROR") && !contains(line, "atal") && !contains(line, ": "))
    return 0;
  if (fits({"*[0-9)]: error*", "*: fatal error*", "nvcc fatal*", "nvcc error*", "ptxas *error*",
            "ptxas fatal*", "nvlink error*", "nvlink fatal*", "*undefined reference to*", "*ld: cannot find*",
            "CMake Error*", "*: command not found", "make*: No such file*", "*No rule to make target*",
            "*catastrophic error*"}))
    return 3;
  if (fits({"*subprocess-exited-with-error*", "*CalledProcessError*", "*Error compiling objects*"})) return 0;
  if (fits({"[A-Z]*[a-zS]Error: *", "Exception: *", "AssertionError"})) return 2;
  return fits({"*[Ee]rror: *", "ERROR*", "make*Error [0-9]*"}) ? 1 : 0;
}

}  // namespace

void FirstError::read(std::string_view bytes) {
  if (best_rank_ == 3 && !continues_) return;
  lines_.clean(bytes, text_);
  take_lines();
}

std::string FirstError::finish() {
  lines_.finish(text_);
  take_lines();
  return best_;
}

void FirstError::take_lines() {
  for (const std::string& whole : split(std::exchange(text_, {}), '\n')) {
    const std::string line(trim(whole).substr(0, 500));
    if (line.empty()) continue;
    if (std::exchange(continues_, false)) {
      if (!line.starts_with("Please set them")) best_ += ' ' + line;
      continues_ = line.starts_with("Please set them");
    }
    if (const int rank = rank_of(line); rank > best_rank_) {
      best_ = line;
      best_rank_ = rank;
      continues_ =
          line.ends_with(':') ||
          line.ends_with("NOTFOUND.");  // CMake gives the place first, and the reason on the next line.
    }
  }
}

BuildLog::BuildLog(const Places& places) {
  const fs::path folder = places.cache("logs");
  const Strings earlier = list_names(folder, "build-");
  for (std::size_t i = 0; i + logs_kept <= earlier.size(); ++i) ::unlink((folder / earlier[i]).c_str());
  path_ = folder / fmt::format("build-{:%Y%m%d-%H%M%S}-{}.log", fmt::gmtime(std::time(nullptr)), ::getpid());
  // An index's password may be in it.
  file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file_) throw system_error("write", path_);
}

void BuildLog::write(std::string_view bytes) {
  write_descriptor(STDERR_FILENO, bytes);
  write_descriptor(file_.get(), bytes);
  first_error.read(bytes);
  messages.read(bytes);
}

}  // namespace cudaenv::build
