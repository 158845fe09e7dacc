// cudaenv-download: the one program that links libcurl, libarchive and OpenSSL.
// install/downloads.hpp is the other side of this conversation.

#include <curl/curl.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <condition_variable>
#include <csignal>
#include <set>
#include <thread>

#include "base/json.hpp"
#include "base/writing.hpp"
#include "checksum.hpp"
#include "install/downloads.hpp"
#include "install/sizes.hpp"
#include "machine/resources.hpp"
#include "progress.hpp"
#include "transfer.hpp"
#include "unpacking.hpp"

namespace cudaenv::downloader {
namespace {

using machine::usable_processors;

/// Lets as many archives unpack as there are processors. The largest decides the end, so of those that
/// wait, the first in the list goes next.
class Turns {
 public:
  void take(std::size_t index) {
    std::unique_lock guard(mutex_);
    waiting_.insert(index);
    changed_.wait(guard, [&] { return free_ > 0 && *waiting_.begin() == index; });
    waiting_.erase(index);
    --free_;
    changed_.notify_all();
  }

  void give_back() {
    const std::lock_guard guard(mutex_);
    ++free_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::size_t> waiting_;
  int free_ = usable_processors();
};

/// Each worker takes an archive from download through its check to its folder.
class Batch {
 public:
  explicit Batch(const ParsedJson& task)
      : archives_(member(task, "archives")), stall_(number_in(task, "stall")) {}

  bool run() {
    std::vector<std::thread> workers(static_cast<std::size_t>(std::clamp(usable_processors(), 4, 8)));
    for (std::thread& worker : workers) worker = std::thread([this] { work(); });
    for (std::thread& worker : workers) worker.join();
    return !failed_;
  }

 private:
  void work() {
    for (std::size_t index = next_++; index < archives_.size() && !failed_; index = next_++) {
      const ParsedJson& archive = archives_[index];
      try {
        obtain(archive);
        unpack_in_turn(index);
      } catch (const Error& error) {
        if (!failed_.exchange(true)) progress_.say(error.one_line());
      }
      progress_.remove(text_in(archive, "name"));
    }
  }

  std::function<void(long long)> meter(const ParsedJson& archive, const char* activity, long long total) {
    return [this, &archive, activity, total](long long done) {
      if (failed_) throw Error("stopped");
      progress_.show(text_in(archive, "name"), activity, done, total);
    };
  }

  void obtain(const ParsedJson& archive) {
    const fs::path file = text_in(archive, "file");
    const std::string& url = text_in(archive, "url");
    const std::string& expected = text_in(archive, "sha256");
    if (expected.empty()) return;
    std::string found = url.empty() || is_file(file) ? sha256_of(file) : "";
    const Download wanted{
        url,
        fmt::format("{}.part", file),
        number_in(archive, "size"),
        stall_,
        meter(archive, "fetching", number_in(archive, "size")),
        [&](const std::string& cause) {
          progress_.say(fmt::format("{}: {}; trying again", text_in(archive, "name"), cause));
        }};
    // The second try is from the start, since the fault may lie in what an earlier run left.
    for (int tries = 0; tries < 2 && found != expected && !url.empty(); ++tries) {
      download(wanted);
      found = sha256_of(wanted.file);
      found == expected ? rename_path(wanted.file, file) : remove_tree(wanted.file);
    }
    if (found == expected) return;
    throw Error(fmt::format("{} has the SHA-256 {}, not {}",
                            url.empty() ? file.string() : install::without_password(url), found, expected),
                "the file is damaged or was changed; try another mirror or source");
  }

  void unpack_in_turn(std::size_t index) {
    const ParsedJson& archive = archives_[index];
    const fs::path file = text_in(archive, "file");
    const auto give_back = [](Turns* turns) { turns->give_back(); };
    turns_.take(index);
    const std::unique_ptr<Turns, decltype(give_back)> turn(&turns_, give_back);
    unpack(file, text_in(archive, "folder"), meter(archive, "unpacking", install::size_of(file)));
  }

  const ParsedJson& archives_;
  long stall_;
  Progress progress_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  Turns turns_;
};

int perform(const std::string& task_text) {
  if (task_text.empty()) throw bad_input("this program is for `cudaenv install` to run");
  const ParsedJson task = parse_json(task_text);
  if (task.contains("archives")) return Batch(task).run() ? exit_done : exit_failed;
  const install::Document answer = task.contains("get")
                                       ? get_text(text_in(task, "get"), number_in(task, "stall"))
                                       : install::Document{sha256_of(text_in(task, "hash"))};
  if (!answer.text) return answer.forbidden ? install::exit_forbidden : install::exit_no_such_document;
  return write_descriptor(STDOUT_FILENO, *answer.text) ? exit_done : exit_failed;
}

}  // namespace
}  // namespace cudaenv::downloader

int main() {
  using namespace cudaenv;
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));  // libarchive converts names to the locale's set.
  // A file size limit then fails the write, and a terminal lets this background group draw.
  for (const int number : {SIGPIPE, SIGXFSZ, SIGTTOU}) static_cast<void>(std::signal(number, SIG_IGN));
  curl_global_init(CURL_GLOBAL_DEFAULT);
  try {
    return downloader::perform(Environment::of_this_process().get(install::download_task_variable));
  } catch (const std::exception& error) {
    write_descriptor(STDERR_FILENO, fmt::format("{}\n", error.what()));
    return exit_failed;
  }
}
