#include <csignal>

#include "base/encoding.hpp"
#include "base/json.hpp"
#include "base/process.hpp"
#include "base/toml.hpp"
#include "base/writing.hpp"
#include "testing.hpp"

namespace cudaenv::inline base {
namespace {

Job shell_job(const std::string& script) {
  return {.command = {"sh", "-c", script}, .environment = {{"PATH", "/usr/bin:/bin"}}};
}

TEST_CASE("an exit, a signal and a failure to start are told apart") {
  static_cast<void>(std::signal(SIGCHLD, SIG_IGN));
  const std::vector<Outcome> all = run_all(
      {shell_job("echo out; echo err >&2; exit 6"), shell_job("kill -ABRT $$"), {.command = {"/no/such"}}});
  CHECK(all[0].failure() == "exited with 6: err");
  CHECK(all[0].out == "out\n");
  CHECK(all[1].end == Outcome::End::signalled);
  CHECK(all[1].code == SIGABRT);
  CHECK(all[2].end == Outcome::End::not_started);
}

TEST_CASE("a job that passes its limit is killed, and one that leaves a child behind still ends") {
  Job endless = shell_job("yes");
  endless.time_limit = std::chrono::milliseconds(100);
  CHECK(run(endless).end == Outcome::End::timed_out);
  Job parent = shell_job("sleep 30 & echo $!");
  const Outcome outcome = run(parent);
  CHECK(outcome.succeeded());
  CHECK(::kill(std::stoi(outcome.out), SIGKILL) == 0);
}

TEST_CASE("a link that leads nowhere matches neither its name nor a wildcard") {
  const TemporaryFolder folder("/tmp");
  write_new_file(folder.path() / "libb.so", "");
  make_link("gone", folder.path() / "liba.so");
  CHECK(expand(folder.path(), "liba.so").empty());
  CHECK(expand(folder.path(), "lib*.so") == Paths{folder.path() / "libb.so"});
}

TEST_CASE("nothing reaches a terminal as a control sequence") {
  CHECK(printable("a\x1b[2J\n\xc2\x9b\xff 工具") == "a\\x1B[2J\\x0A\\xC2\\x9B\\xFF 工具");
}

TEST_CASE("a letter outside a TOML string is an error, not a space") {
  for (const char* letter : {"ÿ", "é", "Ж", "工", "\ufffd"})
    CHECK(contains(error_of([&] { parse_toml(fmt::format("{}\n", letter)); }), "line 1"));
}

TEST_CASE("a table's header with no name is an error, not an abort") {
  for (const char* text : {"[= 1", "[[.]]", "[\n"})
    CHECK(contains(error_of([&] { parse_toml(text); }), "line 1"));
}

TEST_CASE("any text survives escaping, TOML and JSON") {
  const std::string text = "a'b\"c\\d\n\t%41,:$(x)\x7f 工具";
  CHECK(unescape_bytes(escape_bytes(text)) == text);
  CHECK(parse_toml(toml_text(toml::table{{"key", text}}))["key"].value<std::string>() == text);
  CHECK(text_in(parse_json(json_text({{"key", text}})), "key") == text);
}

TEST_CASE("deeply nested JSON is read without overflowing the stack") {
  const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
  CHECK(text_in(parse_json(R"({"a": )" + deep + R"(, "b": "c"})"), "b") == "c");
}

TEST_CASE("digests stay as they were released, since views are named by them") {
  CHECK(digest("") == "7d8e22484ec9");
}

}  // namespace
}  // namespace cudaenv::inline base
