#pragma once

#include <mpi.h>

#include <memory>

#include "core/ranks/network.hpp"

namespace resolvent::detail {

/// On a copy of the communicator. Collective.
std::unique_ptr<Network> make_mpi_network(MPI_Comm communicator);

/// Where a rank stands among those on its node.
struct PlaceOnNode {
  int rank;
  int ranks;
};

/// Collective.
PlaceOnNode place_on_node(MPI_Comm communicator);
/// Ranks outside the communicator share the node too, as those of other blocks do under block Jacobi.
PlaceOnNode place_in_job(MPI_Comm communicator);

}  // namespace resolvent::detail
