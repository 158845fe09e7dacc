#include <csignal>

#include "base/process.hpp"
#include "cli/command_line.hpp"

int main(int count, char** words) {
  try {
    cudaenv::cli::Context context{cudaenv::Environment::of_this_process()};
    return run_command_line(context, {words + 1, words + count});
  } catch (const cudaenv::Interruption& interruption) {
    static_cast<void>(std::raise(interruption.signal));  // A shell stops its script only for a real signal.
    return 128 + interruption.signal;
  }
}
