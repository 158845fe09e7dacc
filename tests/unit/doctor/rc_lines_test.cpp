#include "base/writing.hpp"
#include "doctor/gather/gather.hpp"
#include "testing.hpp"

namespace cudaenv::doctor {
namespace {

TEST_CASE("start-up files give their assignments in every shell's syntax") {
  const TemporaryFolder home("/tmp");
  write_new_file(home.path() / ".bashrc",
                 "# export A=1\n"
                 "ROOT=/opt/cuda; export B=\"${ROOT}/lib:$B\" # why\n"
                 "C=1 make\n"
                 "[ -d x ] && export PATH+=:~/bin\n"
                 "set -gx D /x $D\n"
                 "setenv E '/a b'\n"
                 "source ~/.bashrc\n");
  Facts facts;
  gather_rc_lines(facts, home.path());
  Strings found;
  for (const RcLine& line : facts.rc_lines) {
    if (is_within(line.file, home.path()))
      found.push_back(fmt::format("{}{}={}", line.number, line.variable, line.value));
  }
  CHECK(join(found, " ") ==
        fmt::format("2ROOT=/opt/cuda 2B=/opt/cuda/lib:$B 4PATH=$PATH:{}/bin 5D=/x:$D 6E=/a b", home.path()));
}

}  // namespace
}  // namespace cudaenv::doctor
