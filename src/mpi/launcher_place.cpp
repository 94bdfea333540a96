#include "mpi/launcher_place.hpp"

#include <array>
#include <cstdlib>

namespace resolvent::detail {

namespace {

struct PlaceVariables {
  const char* rank;
  const char* ranks;
};

/// Those of Open MPI, MPICH and Intel MPI, MVAPICH, Cray's PALS, and Slurm. Slurm's come last, since it may
/// have started only another launcher. Its count is a list such as "4(x3),2", whose first number is taken.
constexpr std::array place_variables{
    PlaceVariables{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    PlaceVariables{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    PlaceVariables{"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    PlaceVariables{"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    PlaceVariables{"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}};

/// Negative if the variable is not set.
int number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : -1;
}

}  // namespace

PlaceOnNode place_from_launcher() {
  for (const PlaceVariables& names : place_variables) {
    const PlaceOnNode place{number_in_variable(names.rank), number_in_variable(names.ranks)};
    if (place.rank >= 0 && place.ranks > 0) return place;
  }
  // If all ranks are taken to share the node, neighbours still get different GPUs, and no core has two
  // threads.
  PlaceOnNode in_world{};
  MPI_Comm_rank(MPI_COMM_WORLD, &in_world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &in_world.ranks);
  return in_world;
}

}  // namespace resolvent::detail
