// Takes the place of nvcc and its sibling tools. A file beside it says how:
//
//   .stand-in  holds the X.Y of a toolkit that has no compiler. It answers `--version`, which frameworks
//              ask at import, and refuses the rest, so that no build falls through to another release.
//              `.stand-in-advice` says how to get the real one.
//   .shim-for  holds the path of cudaenv, which then runs the tool of the selection that holds here.
//   .wraps-NAME  holds the path of a real compiler, in the CUDA_HOME of `cudaenv build`. The call goes
//   through
//              the cudaenv that `.through` names, or straight to the compiler if that is gone.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using Path = std::array<char, PATH_MAX>;

bool read_beside(const Path& program, const char* name, Path& text) {
  const char* slash = std::strrchr(program.data(), '/');
  Path file{};
  if (slash == nullptr || std::snprintf(file.data(), file.size(), "%.*s/%s",
                                        static_cast<int>(slash - program.data()), program.data(), name) < 0) {
    return false;
  }
  const int descriptor = open(file.data(), O_RDONLY | O_CLOEXEC);
  return descriptor >= 0 && read(descriptor, text.data(), text.size() - 1) > 0;
}

int stand_in(const Path& program, const char* release, int count, char** words) {
  if (count == 2 && (std::strcmp(words[1], "--version") == 0 || std::strcmp(words[1], "-V") == 0)) {
    std::printf(
        "nvcc: cudaenv stand-in; this toolkit has no compiler\nCuda compilation tools, release %s, V%s.0\n",
        release, release);
    return 0;
  }
  Path advice{};
  read_beside(program, ".stand-in-advice", advice);
  std::fprintf(stderr,
               "nvcc fatal: the selected CUDA %s has libraries but no compiler, and another release's would "
               "not match them.\n`cudaenv list` shows which toolkits have one; %s\n",
               release, advice.data());
  return 1;
}

/// Becomes `cudaenv VERB PROGRAM WORD...`. It returns only on failure.
void hand_over(char* cudaenv, const char* verb, Path& program, int count, char** words) {
  auto** command = static_cast<const char**>(std::calloc(static_cast<size_t>(count) + 4, sizeof(char*)));
  if (command == nullptr) return;
  command[0] = cudaenv;
  command[1] = verb;
  command[2] = program.data();
  std::memcpy(command + 3, words, static_cast<size_t>(count) * sizeof(char*));
  execv(cudaenv, const_cast<char**>(command));
  std::free(command);
}

int shim(char* cudaenv, Path& program, int count, char** words) {
  hand_over(cudaenv, "launch", program, count, words);
  std::fprintf(stderr, "%s: cannot run %s: %s; run `cudaenv shims` again\n", words[0], cudaenv,
               std::strerror(errno));
  return 127;
}

int wrap(char* compiler, Path& program, int count, char** words) {
  Path cudaenv{};
  if (std::getenv("CUDAENV_COMPILING") == nullptr && read_beside(program, ".through", cudaenv))
    hand_over(cudaenv.data(), "compile", program, count - 1, words + 1);
  words[0] = compiler;  // Compilers find their other parts by it.
  execv(compiler, words);
  std::fprintf(stderr, "cannot run %s: %s; run `cudaenv build` again\n", compiler, std::strerror(errno));
  return 127;
}

}  // namespace

int main(int count, char** words) {
  Path program{};
  Path text{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0) {
    if (read_beside(program, ".stand-in", text)) return stand_in(program, text.data(), count, words);
    if (read_beside(program, ".shim-for", text)) return shim(text.data(), program, count, words);
    Path mark{};
    std::snprintf(mark.data(), mark.size(), ".wraps-%.255s", std::strrchr(program.data(), '/') + 1);
    if (read_beside(program, mark.data(), text)) return wrap(text.data(), program, count, words);
  }
  std::fputs("cudaenv-launcher only works from a view, or from the folder that `cudaenv shims` makes\n",
             stderr);
  return 2;
}
