// How a context on some of the job's ranks shares the node. All ranks of the tests are on one.

#include <gtest/gtest.h>
#include <omp.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "mpi/launcher_place.hpp"
#include "resolvent/mpi.hpp"

namespace resolvent::testing {
namespace {

/// Sets variables of the environment for a scope. Null unsets one.
class Environment {
 public:
  Environment(std::initializer_list<std::pair<const char*, const char*>> variables) {
    for (const auto& [name, value] : variables) {
      const char* old = std::getenv(name);
      before_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
      set(name, value);
    }
  }
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() {
    for (const auto& [name, value] : before_) set(name.c_str(), value ? value->c_str() : nullptr);
  }

 private:
  static void set(const char* name, const char* value) {
    EXPECT_EQ(value != nullptr ? setenv(name, value, 1) : unsetenv(name), 0);
  }

  std::map<std::string, std::optional<std::string>> before_;
};

std::pair<int, int> place_in_world() {
  std::pair<int, int> place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.first);
  MPI_Comm_size(MPI_COMM_WORLD, &place.second);
  return place;
}

std::pair<int, int> launchers_place() {
  const detail::PlaceOnNode place = detail::place_from_launcher();
  return {place.rank, place.ranks};
}

TEST(Placement, TheLauncherKnowsEachRanksPlace) { EXPECT_EQ(launchers_place(), place_in_world()); }

TEST(Placement, OtherLaunchersAreReadAndAnUnknownOneLeavesTheWorld) {
  const Environment unknown{{"OMPI_COMM_WORLD_LOCAL_RANK", nullptr},
                            {"MPI_LOCALRANKID", nullptr},
                            {"MV2_COMM_WORLD_LOCAL_RANK", nullptr},
                            {"PALS_LOCAL_RANKID", nullptr},
                            {"SLURM_LOCALID", nullptr}};
  EXPECT_EQ(launchers_place(), place_in_world());
  const Environment slurm{{"SLURM_LOCALID", "5"}, {"SLURM_STEP_TASKS_PER_NODE", "8(x3),2"}};
  EXPECT_EQ(launchers_place(), std::pair(5, 8));
  const Environment mpich_inside_slurm{{"MPI_LOCALRANKID", "2"}, {"MPI_LOCALNRANKS", "3"}};
  EXPECT_EQ(launchers_place(), std::pair(2, 3));
}

TEST(Placement, ARankOnItsOwnTakesOnlyItsShareOfTheCores) {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  const auto [rank, ranks] = place_in_world();
  if (rank > 0) return;  // The others need not take part.
  const Environment unlimited{{"OMP_NUM_THREADS", nullptr}};
  const int before = omp_get_max_threads();
  omp_set_num_threads(cores);
  EXPECT_EQ(mpi::context(MPI_COMM_SELF, {.device = Device::cpu}).description(),
            Context::cpu(std::max(cores / ranks, 1)).description());
  omp_set_num_threads(before);
}

}  // namespace
}  // namespace resolvent::testing
