#include "dialect/shell.hpp"

#include "base/embedded.hpp"
#include "dialect/file_formats.hpp"
#include "testing.hpp"

namespace cudaenv::dialect {

TEST_CASE("every shell's row is whole, and its files are compiled in") {
  REQUIRE(shell_names().size() >= 4);
  for (const std::string& name : shell_names()) {
    CAPTURE(name);
    const Shell shell = shell_named(name).value();
    CHECK(to_string(shell) == name);
    CHECK(!info(shell).rc_names[0].empty());
    CHECK(!embedded_file("shell/hook." + name).empty());
    CHECK(contains(hook_line(shell, "cudaenv"), "cudaenv init " + name));
    CHECK(contains(fmt::format(fmt::runtime(info(shell).guard), "PROGRAM", "LINE"), "PROGRAM"));
    for (const std::string& code : {render(shell, {{"NAME", "value"}}), assign(shell, "NAME", "value"),
                                    assign_list(shell, "NAME", {"value"})}) {
      CHECK(contains(code, "NAME"));
      CHECK(contains(code, quote(shell, "value")));
    }
    CHECK(contains(render(shell, {{"NAME", std::nullopt}}), "NAME"));
  }
}

TEST_CASE("a shell is known by its path, its login name or its other name") {
  CHECK(shell_named("/usr/bin/fish") == Shell::fish);
  CHECK(shell_named("-zsh") == Shell::zsh);
  CHECK(shell_named("csh") == Shell::tcsh);
  for (const char* name : {"", "-", "/bin/", "ksh"}) CHECK(!shell_named(name));
}

TEST_CASE("each shell has its own quoting") {
  CHECK(quote(Shell::bash, "a'{}") == R"('a'"'"'{}')");
  CHECK(quote(Shell::fish, "a'\\") == R"('a\'\\')");
  CHECK(quote(Shell::tcsh, "a!") == R"('a'\!'')");
  CHECK(contains(error_of([] { quote(Shell::tcsh, "a\nb"); }), "newline"));
  CHECK(command_line({"plain/1.0", "a b", ""}) == "plain/1.0 'a b' ''");
}

TEST_CASE("modulefiles number control characters as their languages do") {
  const Exports exports{.values = {{"NAME", "\x1b\"$"}}};
  CHECK(contains(render_lmod(exports, ""), R"("\027\"$")"));
  CHECK(contains(render_tcl(exports, ""), R"("\033\"\$")"));
}

}  // namespace cudaenv::dialect
