#pragma once

#include "mpi/mpi_network.hpp"

namespace resolvent::detail {

/// Where this process stands among all the job's ranks on its node. It sends no message, since the other
/// ranks may not be making a context.
PlaceOnNode place_from_launcher();

}  // namespace resolvent::detail
