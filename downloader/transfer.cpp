#include "transfer.hpp"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <thread>

#include "base/environment.hpp"
#include "base/writing.hpp"

namespace cudaenv::downloader {
namespace {

constexpr std::size_t largest_text = std::size_t{3} << 20U;
constexpr int tries_without_progress = 5;

/// Takes each piece of a successful reply's body.
using Sink = std::function<void(std::string_view bytes, long status)>;

struct Reply {
  CURLcode code = CURLE_OK;
  long status = 0;
  long long retry_after = 0;
  std::string problem;

  bool is_missing() const { return status == 403 || status == 404 || status == 410; }
  bool is_busy() const { return status == 408 || status == 429 || status >= 500; }
  bool was_cut() const {
    return includes(std::array{CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_GOT_NOTHING,
                               CURLE_HTTP2, CURLE_HTTP2_STREAM},
                    code);
  }
  bool was_silent() const {
    return includes(std::array{CURLE_OPERATION_TIMEDOUT, CURLE_COULDNT_CONNECT, CURLE_COULDNT_RESOLVE_HOST,
                               CURLE_COULDNT_RESOLVE_PROXY, CURLE_SSL_CONNECT_ERROR},
                    code);
  }
};

/// The library may have been built on a distribution that keeps its certificates elsewhere.
void trust_system_certificates(CURL* curl) {
  const Environment environment = Environment::of_this_process();
  for (const std::string& bundle :
       Strings{environment.get("CURL_CA_BUNDLE"), environment.get("SSL_CERT_FILE"),
               "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
               "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (!is_file(bundle)) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle.c_str());
    break;
  }
  if (const std::string& folder = environment.get("SSL_CERT_DIR"); is_folder(folder))
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder.c_str());
}

void limit_redirects(CURL* curl, bool secure) {
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
#if LIBCURL_VERSION_NUM >= 0x075500
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS, long{CURLPROTO_HTTPS | (secure ? 0 : CURLPROTO_HTTP)});
#endif
}

struct Receiver {
  CURL* curl;
  const Sink& sink;
  std::exception_ptr failure;  ///< An exception must not cross libcurl.
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* pointer) {
  auto& receiver = *static_cast<Receiver*>(pointer);
  long status = 0;
  curl_easy_getinfo(receiver.curl, CURLINFO_RESPONSE_CODE, &status);
  try {
    receiver.sink({bytes, count}, status);
  } catch (const std::exception&) {
    receiver.failure = std::current_exception();
    return 0;
  }
  return count;
}

Reply request(const std::string& url, long long offset, long stall_seconds, const Sink& sink) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  Receiver receiver{curl, sink, nullptr};
  std::array<char, CURL_ERROR_SIZE> message{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "cudaenv");
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256L << 10U);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &receiver);
  if (offset > 0) curl_easy_setopt(curl, CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
  limit_redirects(curl, url.starts_with("https:"));
  trust_system_certificates(curl);

  Reply reply{.code = curl_easy_perform(curl)};
  if (receiver.failure) std::rethrow_exception(receiver.failure);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
#if LIBCURL_VERSION_NUM >= 0x074200
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = seconds;
#endif
  reply.problem = message[0] != '\0' ? message.data() : curl_easy_strerror(reply.code);
  if (reply.status >= 400) reply.problem = fmt::format("the server answered {}", reply.status);
  if (reply.code == CURLE_OPERATION_TIMEDOUT)
    reply.problem = fmt::format("nothing came for {} s", stall_seconds);
  return reply;
}

void pause_before_retry(int failures, long long asked_seconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(std::max(125LL << failures, asked_seconds * 1000)));
}

void empty_out(const Descriptor& file, const fs::path& path) {
  if (::ftruncate(file.get(), 0) != 0) throw system_error("write", path);
}

}  // namespace

install::Document get_text(const std::string& url, long stall_seconds) {
  for (int failures = 1;; ++failures) {
    std::string text;
    const Reply reply = request(url, 0, stall_seconds, [&](std::string_view bytes, long) {
      text += bytes;
      if (text.size() > largest_text) throw Error(install::without_password(url) + " is larger than 3 MiB");
    });
    if (reply.code == CURLE_OK) return {text};
    if (reply.is_missing()) return {.forbidden = reply.status == 403};
    if (failures == 3 || !(reply.is_busy() || reply.was_cut())) {
      throw Error(fmt::format("cannot get {}{}{}", install::without_password(url),
                              reply.code == CURLE_OPERATION_TIMEDOUT ? " within CUDAENV_TIMEOUT: " : ": ",
                              reply.problem));
    }
    pause_before_retry(failures, std::min(reply.retry_after, 2LL));
  }
}

void download(const Download& wanted) {
  const Descriptor file(::open(wanted.file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
  if (!file) throw system_error("write", wanted.file);
  const std::string url = install::without_password(wanted.url);
  long long held = ::lseek(file.get(), 0, SEEK_END);
  long long furthest = held;
  for (int failures = 0; held < wanted.size;) {
    bool is_first = true;
    Reply reply = request(wanted.url, held, wanted.stall_seconds, [&](std::string_view bytes, long status) {
      if (std::exchange(is_first, false) && status != 206) {  // The server ignored the range.
        empty_out(file, wanted.file);
        held = 0;
      }
      held += static_cast<long long>(bytes.size());
      if (held > wanted.size) {
        empty_out(file, wanted.file);
        throw Error(fmt::format("{} is larger than the {} bytes that its manifest gives", url, wanted.size),
                    "check the mirror");
      }
      if (!write_descriptor(file.get(), bytes)) throw system_error("write", wanted.file);
      wanted.advanced(held);
    });
    if (held == wanted.size) return;
    if (reply.code == CURLE_OK)
      reply.problem = fmt::format("it ends after {} of {} bytes", held, wanted.size);
    failures = held > furthest ? 1 : failures + 1;
    furthest = std::max(furthest, held);
    const bool range_refused = reply.status == 416;
    if (range_refused) {
      empty_out(file, wanted.file);
      held = 0;
    }
    const bool may_pass =
        reply.code == CURLE_OK || range_refused || reply.is_busy() || reply.was_cut() || reply.was_silent();
    if (!may_pass || failures == tries_without_progress)
      throw Error(fmt::format("cannot get {}: {}", url, reply.problem), "check the network or the mirror");
    wanted.advanced(held);
    wanted.retrying(reply.problem);
    pause_before_retry(failures, std::min(reply.retry_after, 30LL));
  }
}

}  // namespace cudaenv::downloader
