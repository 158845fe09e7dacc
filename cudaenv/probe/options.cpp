#include "probe/options.hpp"

namespace cudaenv::probe {

Job VerifyOptions::job(Strings command, int patience) const {
  return {.command = std::move(command),
          .environment = environment,
          .time_limit = machine::time_limit_in(environment) * patience,
          .run_as = run_as};
}

Job VerifyOptions::probe(const Strings& arguments, int patience) const {
  Strings command{(probe_program.empty() ? helper_program("cudaenv-probe") : probe_program).string()};
  append(command, arguments);
  return job(std::move(command), patience);
}

}  // namespace cudaenv::probe
