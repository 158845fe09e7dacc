#include "cluster/task.hpp"

namespace cudaenv::cluster {

std::optional<long long> task_rank(const Environment& environment) {
  // Inside a Slurm job, mpirun's tasks inherit the rank of the daemon that started them, so MPI's comes
  // first.
  for (const char* name :
       {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID", "RANK"}) {
    if (const auto rank = parse_number(environment.get(name))) return rank;
  }
  return std::nullopt;
}

}  // namespace cudaenv::cluster
