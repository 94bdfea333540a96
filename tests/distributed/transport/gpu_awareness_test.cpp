#include "mpi/gpu_awareness.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

namespace resolvent::testing {
namespace {

#ifdef OPEN_MPI

TEST(GpuAwareness, IsNeverTakenForGrantedOfOpenMpi) { EXPECT_FALSE(detail::is_mpi_surely_gpu_aware()); }

TEST(GpuAwareness, IsNotClaimedWhereOpenMpiHasItSwitchedOff) {
  const std::optional<bool> is_on = detail::read_mpi_switch("opal_cuda_support");
  if (is_on.value_or(true)) GTEST_SKIP() << "this Open MPI has no such switch, or it is on";
  EXPECT_FALSE(detail::does_mpi_claim_gpu_awareness());
}

TEST(MpiSwitches, AreReadFromTheRunningLibraryAndLeaveItsThreadLevel) {
  int before = 0;
  int after = 0;
  MPI_Query_thread(&before);
  EXPECT_EQ(detail::read_mpi_switch("mpi_param_check"), true);
  EXPECT_EQ(detail::read_mpi_switch("mpi_show_handle_leaks"), false);
  EXPECT_EQ(detail::read_mpi_switch("no_such_switch"), std::nullopt);
  MPI_Query_thread(&after);
  EXPECT_EQ(after, before);
}

#endif

}  // namespace
}  // namespace resolvent::testing
