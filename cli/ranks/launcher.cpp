#include "ranks/launcher.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

namespace resolvent::cli {

namespace {

struct LauncherVariables {
  const char* rank;
  const char* ranks;
};

constexpr std::array known_launchers{
    LauncherVariables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},  // Open MPI
    LauncherVariables{"PMI_RANK", "PMI_SIZE"},                          // MPICH's family, and srun with PMI
    LauncherVariables{"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},             // srun with PMIx
};

std::optional<int> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  int number = 0;
  if (text == nullptr || std::from_chars(text, text + std::strlen(text), number).ec != std::errc()) return {};
  return number;
}

}  // namespace

std::optional<Launch> launch() {
  for (const LauncherVariables& names : known_launchers) {
    const std::optional<int> rank = number_in(names.rank);
    const std::optional<int> ranks = number_in(names.ranks);
    if (rank && ranks) return Launch{*rank, *ranks};
  }
  return {};
}

}  // namespace resolvent::cli
