#pragma once

// For test programs that run under mpirun.

#include <array>
#include <cstdlib>
#include <string>

#include "resolvent/mpi.hpp"
#include "resolvent/row_layout.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {

/// The one that RESOLVENT_TEST_TRANSPORT names. The default is named too, so that even one rank is
/// distributed.
inline mpi::Transport tested_transport() {
  using enum mpi::Transport;
  const char* name = std::getenv("RESOLVENT_TEST_TRANSPORT");
  for (const mpi::Transport transport : {gpu_aware, nccl, nvshmem}) {
    if (name != nullptr && name == to_string(transport)) return transport;
  }
  return staged;
}

/// Runs the test on each device, with the first rank, the first two, and so on up to all, as
/// sub-communicators. `context.local()` serves for the same work on one rank.
template <class Test>
void on_every_group(Test test) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // NVSHMEM serves only one set of ranks in a process.
  for (int ranks = tested_transport() == mpi::Transport::nvshmem ? size : 1; ranks <= size; ++ranks) {
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &group);
    if (group == MPI_COMM_NULL) continue;
    SCOPED_TRACE(std::to_string(ranks) + " ranks");
    on_every_device([&](const Context& local) { test(mpi::join(local, group, tested_transport())); });
    MPI_Comm_free(&group);
  }
}

/// Shares of 1 : 0 : 3 : 2, times `block`, so that the second rank is empty; but the first is, of two.
inline RowLayout uneven_layout(const Context& context, Index rows, Index block = 1) {
  const auto weight = [&](int rank) {
    return context.ranks() == 2 ? rank : std::array{1, 0, 3, 2}[rank % 4];
  };
  const auto weight_before = [&](int rank) {
    Index sum = 0;
    for (int other = 0; other < rank; ++other) sum += weight(other);
    return sum;
  };
  const auto first = [&](int rank) {
    return rows / block * weight_before(rank) / weight_before(context.ranks());
  };
  return RowLayout::from_local_rows(context, block * (first(context.rank() + 1) - first(context.rank())));
}

}  // namespace resolvent::testing
